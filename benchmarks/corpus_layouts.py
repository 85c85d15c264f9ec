"""Lays our own labelled chats out as the papers' corpora are, for tests and benchmarks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from redshank.corpora.labelled import LabelledChat
from redshank.corpora.papers.chatcoder import CATEGORIES, CODINGS, LOGS
from redshank.output import private_file
from redshank.readers.chats.pan12 import write_xml
from redshank.readers.xmlrows import escaped

_PREFIX = "pan12-sexual-predator-identification-"


def write_chatcoder(folder: Path, chats: Sequence[LabelledChat]) -> None:
    """Lay the positive chats out as ChatCoder2 is. Labels that it lacks become category 600."""
    folder.mkdir(parents=True, exist_ok=True)
    codes = {label: code for code, label in CATEGORIES.items()}
    with private_file(folder / LOGS) as logs, private_file(folder / CODINGS) as codings:
        for stream in (logs, codings):
            stream.write('<?xml version="1.0" encoding="UTF-8"?>\n<rows>\n')
        for chat in filter(lambda chat: chat.label, chats):
            for line, message in enumerate(chat.messages, 1):
                offender = chat.authors.get(message.author)
                place = {"name": chat.key, "lineNum": str(line)}
                user = chat.key if offender else message.author
                time = (message.time or "").replace("T", " ")
                _write_row(logs, **place, userID=user, dateTime=time, body=message.text)
                fallback = "600" if offender else "610"
                for code in sorted(
                    {codes.get(name, fallback) for name in message.line_labels or ()}
                ):
                    _write_row(codings, **place, CodingVersionID="1", category=code)
        for stream in (logs, codings):
            stream.write("</rows>\n")


def _write_row(stream: TextIO, **fields: str) -> None:
    cells = (f"<{tag}>{escaped(text)}</{tag}>" for tag, text in fields.items() if text)
    stream.write(f"  <row>{''.join(cells)}</row>\n")


def write_pan12(folder: Path, train: Sequence[LabelledChat], test: Sequence[LabelledChat]) -> None:
    """Lay labelled chats out as PAN12 is. As there, only the test split has line labels."""
    folder.mkdir(parents=True, exist_ok=True)
    for chats, corpus, authors in (
        (train, "training-corpus-2012-05-01.xml", "training-corpus-predators-2012-05-01.txt"),
        (test, "test-corpus-2012-05-17.xml", "groundtruth-problem1.txt"),
    ):
        numbered = (
            (str(line), replace(message, time=_clock(message.time)))
            for chat in chats
            for line, message in enumerate(chat.messages, 1)
        )
        with private_file(folder / f"{_PREFIX}{corpus}") as stream:
            write_xml(stream, numbered)
        positive = {author for chat in chats for author, label in chat.authors.items() if label}
        with private_file(folder / f"{_PREFIX}{authors}") as stream:
            stream.writelines(f"{author}\n" for author in sorted(positive))
    write_line_list(folder / f"{_PREFIX}groundtruth-problem2.txt", test)


def write_line_list(path: Path, chats: Sequence[LabelledChat], *, names: bool = False) -> None:
    """The lines that have labels, numbered as in `write_pan12`, and with `names` the labels."""
    with private_file(path) as stream:
        for chat in chats:
            for line, message in enumerate(chat.messages, 1):
                if labels := message.line_labels:
                    stream.write(
                        "\t".join([chat.key, str(line), *(labels if names else ())]) + "\n"
                    )


def _clock(time: str | None) -> str | None:
    return time and time.rpartition("T")[2].rpartition(" ")[2][:5]
