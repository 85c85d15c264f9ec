import numpy as np
import pytest

from redshank import Message
from redshank.chat.methods.stream_encoder import Cutter
from redshank.chat.model import ChatModel, open_folder
from redshank.models.runtime import Encoder
from tests.chat.talk import EVERYDAY, FIVE
from tests.release.programs import STORED

torch = pytest.importorskip("torch")
from redshank.train.chat.stream_encoder import starting_point  # noqa: E402

TEXTS = *EVERYDAY[:2], *FIVE[:2], "H0W 0LD R UUU", "mañana no hay clase", "今日また負けちゃった"


@pytest.mark.parametrize("path", [None, STORED / "models/signs"], ids=["built-in", "English"])
def test_tuning_starts_from_the_sign_encoders_tokens_and_vectors(path, chat_model):
    folder, scorer = open_folder(path), (ChatModel.load(path) if path else chat_model).scorer
    start, encoder = starting_point(None, folder), Encoder(folder)
    cutter, (first, last) = Cutter(start.tokenizer, start.settings), start.tokenizer.encode("").ids
    texts = TEXTS[:4] if path else TEXTS
    for text, scores in zip(texts, scorer.score(texts), strict=True):
        [ids] = cutter(Message("c", "a", text), scores)
        assert list(ids) == scorer.reader.tokens(text)
        states = start.network.eval()(torch.tensor([[first, *ids, last]])).last_hidden_state
        assert np.corrcoef(states[0].mean(dim=0).detach(), encoder.outputs(ids)[1])[0, 1] > 0.97
    assert sum(part.nbytes for part in start.network.embeddings.state_dict().values()) < 1e6
