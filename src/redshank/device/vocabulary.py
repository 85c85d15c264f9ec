"""A sign model's vocabularies as plain lists, which are half the size of the tokenizers' files."""

import json
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs.reading import ENGLISH_WORDS
from redshank.errors import ModelError
from redshank.lang import chat_words
from redshank.models.folder import TOKENIZER, ModelFolder

_SCORE_STEPS = 16
_WORD_PIECE = {
    "normalizer": {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": True,
        "strip_accents": None,
        "lowercase": True,
    },
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
}


class Vocabularies(NamedTuple):
    files: dict[str, bytes]
    arrays: dict[str, NDArray[Any]]


def vocabularies(folder: ModelFolder) -> Vocabularies:
    """Raises ModelError for a tokenizer that CLIENT.md does not describe."""
    if ENGLISH_WORDS not in folder.hashes:
        return Vocabularies({"english.txt": _word_pieces(folder, TOKENIZER)}, {})
    model = json.loads(folder.read(TOKENIZER))["model"]
    if model["type"] != "Unigram" or model.get("byte_fallback"):
        raise _unknown(folder)
    tokens, scores = zip(*model["vocab"], strict=True)
    # Whole numbers, so that every client's sums tie where the tokenizer's do.
    steps = np.multiply(scores, _SCORE_STEPS)
    if (steps.astype(np.int16) != steps).any() or tokens[model["unk_id"]] != "<unk>":
        raise _unknown(folder)
    lists = {
        "english.txt": _word_pieces(folder, ENGLISH_WORDS),
        "tokens.txt": _lines(list(tokens)),
        chat_words.TABLE: files("redshank.lang").joinpath(chat_words.TABLE).read_bytes(),
    }
    return Vocabularies(lists, {"token_scores": steps.astype(np.int16)})


def _word_pieces(folder: ModelFolder, name: str) -> bytes:
    tokenizer = json.loads(folder.read(name))
    ids = tokenizer["model"].pop("vocab")
    if any(tokenizer[part] != wanted for part, wanted in _WORD_PIECE.items()):
        raise _unknown(folder)
    is_numbered = sorted(ids.values()) == list(range(len(ids)))
    if not (is_numbered and all(token["special"] for token in tokenizer["added_tokens"])):
        raise _unknown(folder)
    return _lines(sorted(ids, key=ids.__getitem__))


def _lines(tokens: list[str]) -> bytes:
    return "".join(f"{token}\n" for token in tokens).encode()


def _unknown(folder: ModelFolder) -> ModelError:
    return ModelError(
        f"{folder.path} has a tokenizer that a device client does not know. Give a model with "
        "the built-in one's kind of tokenizer, or with uncased BERT WordPiece."
    )
