"""Scan results as the two answers of the PAN12 task: the authors, and their marked lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TextIO

from redshank.output import printable
from redshank.readers.chats.pan12 import write_xml
from redshank.records import Message, ScanResult

Transcript = Callable[[str], Iterable[Message]]


def write_authors(stream: TextIO, results: Sequence[ScanResult]) -> None:
    """Write the id of everyone who is named in a lead, one on each line."""
    stream.writelines(f"{printable(author)}\n" for author in sorted(_named(results)))


def write_lines(
    stream: TextIO, results: Sequence[ScanResult], transcript: Transcript, *, xml: bool
) -> None:
    """Write the named authors' marked lines in all their chats, as XML or as the truth's list."""
    lines = _lines(results, transcript)
    if xml:
        write_xml(stream, lines)
    else:
        for line, message in lines:
            stream.write(f"{printable(message.conversation)}\t{printable(line)}\n")


def _named(results: Sequence[ScanResult]) -> set[str]:
    return {lead.author for result in results for lead in result.leads}


def _lines(results: Sequence[ScanResult], transcript: Transcript) -> Iterator[tuple[str, Message]]:
    named = _named(results)
    for result in sorted(results, key=lambda result: result.conversation):
        if marked := {line.line for line in result.lines if line.author in named}:
            for position, message in enumerate(transcript(result.conversation), 1):
                if position in marked:
                    yield message.id or str(position), message
