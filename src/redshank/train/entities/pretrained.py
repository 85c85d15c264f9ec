"""Loads a Hugging Face encoder and its tokenizer, running none of its makers' code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import torch
import transformers

from redshank.errors import ModelError
from redshank.tagger.tokens import LETTER, Layout, Splitter
from redshank.train.entities.families import positions_of
from redshank.train.entities.options import ENCODER, EntityOptions

_USUAL_WINDOW, _LONGEST_WINDOW = 512, 4_096
_CANINE_CONTEXT = 2_048
"""Its config has room for more positions than it was trained on."""

# WordPiece gives up on a word of over 100 characters.
_PIECE = rf"[ ▁]?(?:{LETTER}{{1,64}}|\p{{N}}{{1,64}}|([^\s▁])\1{{0,63}})"


@dataclass(frozen=True)
class Pretrained:
    """All but the weights. `context` is in tokens, and None where there is no limit.

    CANINE has no `tokenizer`: its ids are code points.
    """

    name: str
    tokenizer: Any
    context: int | None

    @classmethod
    def open(cls, name: str) -> "Pretrained":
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
                f"{name} is not an encoder with a fast tokenizer. Give one such as {ENCODER}."
            )
        if (
            not len(tokenizer.all_special_ids)
            < tokenizer.vocab_size
            <= getattr(config, "vocab_size", 0)
        ):
            raise ModelError(
                f"{name} lacks its own tokenizer. Save it there with `save_pretrained`."
            )
        # Training would pass, and the tagger fail at the first text with such a token.
        added = set(tokenizer.get_added_vocab().values()) - set(tokenizer.all_special_ids)
        if max(added, default=0) >= config.vocab_size:
            raise ModelError(
                f"{name} has added tokens with no embeddings. "
                "Call `resize_token_embeddings` on the encoder, and save it again."
            )
        return cls(name, tokenizer, context)

    def load_encoder(self) -> Any:
        with _loading(self.name):
            return transformers.AutoModel.from_pretrained(
                self.name, dtype=torch.float32, trust_remote_code=False
            )

    def splitter(self, options: EntityOptions, whole_words: bool) -> Splitter:
        if options.window and self.context and options.window > self.context:
            raise ModelError(f"{self.name} reads {self.context:,} tokens. Give a smaller --window.")
        usual = _LONGEST_WINDOW if options.paper or self.tokenizer is None else _USUAL_WINDOW
        window = options.window or min(usual, self.context or usual)
        before, after, special, unknown = self._special_ids()
        layout = Layout(
            room=window - len(before) - len(after),
            before=tuple(before),
            after=tuple(after),
            reserved=tuple(sorted(set(special) - {unknown})),
            unknown=unknown,
            fold=not options.paper,
            whole_words=whole_words,
        )
        if self.tokenizer is None:
            return Splitter(None, layout)
        definition = json.loads(self.tokenizer.backend_tokenizer.to_str())
        # It would trim offsets on the guess that it added the first space.
        definition["post_processor"] = None
        if not options.paper:
            _split_finely(definition)
        return Splitter(json.dumps(definition), layout)

    def _special_ids(self) -> tuple[list[int], list[int], list[int], int]:
        """Those before a text, those after it, all of them, and the one for an unknown token."""
        if (tokenizer := self.tokenizer) is None:
            return [0xE000], [0xE001], [0, *range(0xE000, 0xE005)], 0xFFFD
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        before, after = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
        if not before and not after and tokenizer.bos_token_id is not None:
            before = [tokenizer.bos_token_id]  # GPT-2's first position says little of its token.
        return before, after, tokenizer.all_special_ids, tokenizer.unk_token_id or 0


def _split_finely(definition: dict[str, Any]) -> None:
    """Keep letters, digits and each symbol in tokens of their own.

    An entity can then start in "(@jo" or "call555", and an unknown emoji cannot turn the digits
    around it into one unknown token.
    """
    given = definition["pre_tokenizer"]
    steps = given.get("pretokenizers", [given]) if given else []
    split = {"type": "Split", "pattern": {"Regex": _PIECE}, "behavior": "Isolated", "invert": False}
    if any(step["type"] == "ByteLevel" for step in steps):
        # Its bytes hide what is a letter, so the split comes first. It would then put a space
        # before every piece, where only the text's first word lacks one.
        steps = [
            split,
            *(s | {"add_prefix_space": False} if s["type"] == "ByteLevel" else s for s in steps),
        ]
        space = {"type": "Prepend", "prepend": " "}
        normalisers = [*filter(None, [definition["normalizer"]]), space]
        definition["normalizer"] = {"type": "Sequence", "normalizers": normalisers}
    else:
        steps = [*steps, split]
    definition["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}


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
