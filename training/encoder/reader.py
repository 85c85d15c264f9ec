"""A pretrained English encoder, with its own tokens."""

from torch import Tensor, nn

from redshank.chat.signs.scorer import WINDOW
from redshank.train.encoders import NamedEncoder
from training.loop import PAD, mean_of_tokens


class Reader(nn.Module):
    def __init__(self, pretrained: str) -> None:
        super().__init__()
        named = NamedEncoder.open(pretrained)
        self._tokenizer = named.tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW + 4)
        self.encoder = named.load_encoder(add_pooling_layer=False, attention_probs_dropout_prob=0.0)

    def tokens(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids

    def vectors(self, ids: Tensor) -> Tensor:
        return mean_of_tokens(self.encoder(ids.clamp(min=0), ids != PAD).last_hidden_state, ids)
