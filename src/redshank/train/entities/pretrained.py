"""Fits a pretrained encoder's tokenizer and window to tagging."""

import json
from typing import Any

from redshank.errors import ModelError
from redshank.tagger.tokens import LETTER, Layout, Splitter
from redshank.train.encoders import NamedEncoder
from redshank.train.entities.options import EntityOptions

_USUAL_WINDOW, _LONGEST_WINDOW = 512, 4_096

# WordPiece gives up on a word of over 100 characters.
_PIECE = rf"[ ▁]?(?:{LETTER}{{1,64}}|\p{{N}}{{1,64}}|([^\s▁])\1{{0,63}})"


class TaggingEncoder(NamedEncoder):
    """An encoder that a tagger starts from, and how it splits texts for it."""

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
        """The special ids: before a text, after it, all of them, and the unknown token's."""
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
