"""The one loader of Hugging Face encoders. It runs none of their makers' code."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import safetensors
import torch
import transformers

from redshank.errors import ModelError
from redshank.tagger.families import positions_of

_CANINE_CONTEXT = 2_048
"""Its config has room for more positions than it was trained on."""


@dataclass(frozen=True)
class NamedEncoder:
    """An encoder's tokenizer and size. Its weights are read only by `load_encoder`.

    `context` is in tokens, and None where there is no limit.
    CANINE has no `tokenizer`: its ids are code points.
    """

    name: str
    tokenizer: Any
    context: int | None

    @classmethod
    def open(cls, name: str) -> Self:
        """Check the encoder with this hub name or folder, or raise `ModelError`."""
        if (name.startswith(".") or Path(name).is_absolute()) and not Path(name).is_dir():
            raise ModelError(f"{name} is not a folder. Give an encoder's folder, or its name.")
        with _loading(name):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            with torch.device("meta"):
                shape = transformers.AutoModel.from_config(config, trust_remote_code=False)  # type: ignore[no-untyped-call]
            context = positions_of(shape)
            if config.model_type == "canine":
                return cls(name, None, min(context or _CANINE_CONTEXT, _CANINE_CONTEXT))
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
        if config.is_encoder_decoder or not tokenizer.is_fast:
            raise ModelError(
                f"{name} is not an encoder with a fast tokenizer. Give one such as roberta-base."
            )
        if (
            not len(tokenizer.all_special_ids)
            < tokenizer.vocab_size
            <= getattr(config, "vocab_size", 0)
        ):
            raise ModelError(
                f"{name} lacks its own tokenizer. Save it there with `save_pretrained`."
            )
        # Training would pass, and the model fail at the first text with such a token.
        added = set(tokenizer.get_added_vocab().values()) - set(tokenizer.all_special_ids)
        if max(added, default=0) >= config.vocab_size:
            raise ModelError(
                f"{name} has added tokens with no embeddings. "
                "Call `resize_token_embeddings` on the encoder, and save it again."
            )
        return cls(name, tokenizer, context)

    def load_encoder(self, **settings: Any) -> Any:
        """A fresh copy of the network, in float32. `settings` override its config."""
        with _loading(self.name):
            return transformers.AutoModel.from_pretrained(
                self.name, dtype=torch.float32, trust_remote_code=False, **settings
            )


@contextmanager
def _loading(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except (OSError, ValueError, ImportError, RuntimeError, safetensors.SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(
            f"Cannot load the encoder {name}: {cause} "
            "Give the name or folder of a Hugging Face encoder."
        ) from None
