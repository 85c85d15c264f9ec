"""How far two people's labels for the same chats agree, and where they do not."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from redshank.corpora.label_lists import LineKey
from redshank.corpora.labelled import LabelledChat
from redshank.errors import LabelError


@dataclass
class LabelSet:
    """One file's labels. A line goes by its `id`, or by its position if it has none."""

    conversations: dict[tuple[str], int] = field(default_factory=dict)
    authors: dict[tuple[str, str], int] = field(default_factory=dict)
    lines: dict[LineKey, tuple[str, ...]] = field(default_factory=dict)
    texts: dict[LineKey, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, chats: Iterable[LabelledChat]) -> Self:
        found = cls()
        for chat in chats:
            if chat.label is not None:
                found.conversations[chat.key,] = chat.label
            found.authors |= {(chat.key, author): label for author, label in chat.authors.items()}
            for position, message in enumerate(chat.messages, 1):
                line = chat.key, message.id or str(position)
                if line in found.texts:
                    raise LabelError(f"Conversation {chat.key} has id {line[1]} twice. Change one.")
                found.texts[line] = message.text.split()
                if message.line_labels is not None:
                    found.lines[line] = tuple(sorted(set(message.line_labels)))
        return found


def cohens_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Two labellers' agreement beyond chance. None if both gave one and the same label to all."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(number * second[label] for label, number in first.items())
    agreed = sum(a == b for a, b in pairs) * len(pairs)
    possible = len(pairs) ** 2
    return (agreed - by_chance) / (possible - by_chance) if possible > by_chance else None


def agreement(first: LabelSet, second: LabelSet) -> dict[str, Any]:
    """Compare two labellings at each level, over what both have labelled. It gives no text."""
    for line, words in first.texts.items():
        if second.texts.get(line, words) != words:
            raise LabelError(
                f"Conversation {line[0]}, line {line[1]} has another text in each file. "
                "Give two labellings of the same messages, in the same order."
            )
    result = {
        "conversations": _level(first.conversations, second.conversations, ["conversation"]),
        "authors": _level(first.authors, second.authors, ["conversation", "author"]),
        "lines": _level(first.lines, second.lines, ["conversation", "line"]),
    }
    if not any(result.values()):
        raise LabelError(
            "The files label nothing in common. Give two labellings of the same chats."
        )
    if lines := result["lines"]:
        pairs = [(a, second.lines[key]) for key, a in first.lines.items() if key in second.lines]
        names = sorted({name for a, b in pairs for name in (*a, *b)})
        lines["any_label"] = _figures([(bool(a), bool(b)) for a, b in pairs])
        lines["labels"] = {
            name: _figures([(name in a, name in b) for a, b in pairs]) for name in names
        }
    return result


def _level(
    first: Mapping[Any, Hashable], second: Mapping[Any, Hashable], key_names: Sequence[str]
) -> dict[str, Any] | None:
    pairs = {key: (label, second[key]) for key, label in first.items() if key in second}
    if not pairs:
        return None
    return {
        **_figures(list(pairs.values())),
        "only_in_first": len(first) - len(pairs),
        "only_in_second": len(second) - len(pairs),
        "disagreements": [
            {**dict(zip(key_names, key, strict=True)), "first": a, "second": b}
            for key, (a, b) in pairs.items()
            if a != b
        ],
    }


def _figures(pairs: Sequence[tuple[Hashable, Hashable]]) -> dict[str, Any]:
    agreed = sum(a == b for a, b in pairs)
    return {"kappa": cohens_kappa(pairs), "agreement": agreed / len(pairs), "items": len(pairs)}
