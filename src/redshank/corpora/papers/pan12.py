"""The PAN12 corpus with its truth files, as labelled chats."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from redshank.corpora.files import Say, find, read_strictly, silent
from redshank.corpora.label_lists import read_author_list, read_line_list
from redshank.corpora.labelled import LabelledChat
from redshank.errors import InputError
from redshank.readers.chats.pan12 import conversations
from redshank.text import counted


@dataclass(frozen=True)
class Pan12Files:
    """One split's files. Without `authors` or `lines`, its chats have no labels at that level."""

    corpus: Path
    authors: Path | None = None
    lines: Path | None = None


def find_pan12(folder: Path) -> dict[str, Pan12Files]:
    """Find the files of the splits "train" and "test", anywhere under `folder`."""
    train, test = find(folder, "*training-corpus*.xml"), find(folder, "*test-corpus*.xml")
    if not train and not test and find(folder, "*problem1*.txt"):
        test = find(folder, "*.xml")
    splits = {}
    if train:
        splits["train"] = Pan12Files(train, _truth(folder, "*predators*.txt"))
    if test:
        lines = find(folder, "*problem2*.txt")
        splits["test"] = Pan12Files(test, _truth(folder, "*problem1*.txt"), lines)
    if not splits:
        problem = "holds no *training-corpus*.xml or *test-corpus*.xml"
        raise InputError(str(folder), problem, "Unpack PAN12 there, and the zips inside it too")
    return splits


def _truth(folder: Path, pattern: str) -> Path:
    if file := find(folder, pattern):
        return file
    raise InputError(str(folder), f"holds no {pattern}", "Put PAN12's list of authors there")


def read_pan12(
    files: Pan12Files, say: Say = silent, encoding: str | None = None
) -> Iterator[LabelledChat]:
    """Stream the chats. One is positive if a listed author writes in it.

    Empty messages are kept, so that no author or line of the truth is lost. Raises InputError,
    at the end, for a truth file that belongs to another corpus.
    """
    listed = read_author_list(files.authors) if files.authors else None
    lines = read_line_list(files.lines) if files.lines else None
    unmet_authors, unmet_lines = set(listed or ()), set(lines or ())
    keys: set[str] = set()
    for messages in read_strictly(
        files.corpus, lambda file, account: conversations(file, encoding, account)
    ):
        chat = LabelledChat(messages[0].conversation)
        if chat.key in keys:
            raise InputError(str(files.corpus), f"has conversation {chat.key} twice", "Remove one")
        keys.add(chat.key)
        if listed is not None:
            chat.authors = {each.author: int(each.author in listed) for each in messages}
            chat.label = max(chat.authors.values())
            unmet_authors.difference_update(chat.authors)
        for message in messages:
            line = chat.key, message.id or ""
            unmet_lines.discard(line)
            labelled = replace(
                message,
                conversation_label=chat.label,
                author_label=chat.authors.get(message.author),
                line_labels=None if lines is None else lines.get(line, ()),
            )
            chat.messages.append(labelled)
        yield chat
    if not keys:
        raise InputError(
            str(files.corpus), "holds no PAN12 messages", "Check that it is the corpus"
        )
    for path, noun, given, unmet in (
        (files.authors, "author", listed, sorted(unmet_authors)),
        (files.lines, "line", lines, sorted(map(" ".join, unmet_lines))),
    ):
        if given is not None and len(unmet) == len(given):
            problem = f"lists no {noun} that is in {files.corpus.name}"
            raise InputError(str(path), problem, "Give the truth file of that corpus")
        if unmet:
            say(f"{path}: not in the corpus: {counted(len(unmet), noun)}, such as {unmet[0]}.")
