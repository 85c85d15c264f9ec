import numpy as np
import pytest

from redshank.models.folder import BUILT_IN, NETWORK, ModelFolder
from redshank.models.runtime import Encoder
from tests.chat.talk import EVERYDAY, FIVE

torch = pytest.importorskip("torch")
restore = pytest.importorskip("redshank.train.restore")


def test_the_restored_sign_encoder_gives_the_built_in_vectors():
    folder = ModelFolder.open(BUILT_IN / "signs", "signs")
    encoder, restored = Encoder(folder), restore.restore_bert(folder.read(NETWORK)).eval()
    for text in (*EVERYDAY[:2], *FIVE[:2]):
        ids = encoder.tokenizer.encode(text).ids
        vector = restored(torch.tensor([ids])).last_hidden_state[0].mean(dim=0).detach()
        assert np.corrcoef(vector, encoder.outputs(ids[1:-1])[1])[0, 1] > 0.97
