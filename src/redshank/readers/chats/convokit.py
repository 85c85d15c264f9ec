"""A ConvoKit corpus. The utterances alone hold its text, so its pickles are never needed."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from redshank.errors import InputError, failing_last
from redshank.readers.account import DELETED
from redshank.readers.chats.drafts import (
    EARLIEST,
    Draft,
    Export,
    Thread,
    When,
    from_epoch,
    from_written,
)
from redshank.readers.chats.format import ExportFormat
from redshank.readers.files import InputFile
from redshank.readers.jsonlines import json_rows
from redshank.readers.jsonstream import keys_under, string
from redshank.readers.spool import Spool

_REMOVED = ("[deleted]", "[removed]")
_REDDIT_QUOTE = r"(?m)^ {0,3}&gt; ?"
_LEVELS = 2**30


class _Utterance(NamedTuple):
    conversation: str
    draft: Draft


class ConvoKit(ExportFormat):
    name = "convokit"
    order = 460

    def recognises(self, file: InputFile, start: str) -> bool:
        keys = keys_under(start) | keys_under(start, "[")
        if file.path.stem == "utterances":
            return bool(keys & {"text", "speaker", "user"})
        has_people = keys >= {"conversation_id", "speaker"} or keys >= {"root", "user"}
        return has_people and keys >= {"id", "text"}

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        export = Export(self.name)
        threads: dict[str, Thread] = {}
        with Spool(_Utterance) as utterances, failing_last(self._rows(file), InputError) as rows:
            for line, row in rows:
                utterances.append(_utterance(line, row))
            for key, draft in _after_their_parents(utterances):
                if key not in threads:
                    threads[key] = Thread(export, key, key, keeps_id=True)
                yield threads[key], draft

    def _rows(self, file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
        if file.head.lstrip(b"\xef\xbb\xbf\xff\xfe\0\t\r\n ").startswith(b"["):
            return self.json(file).rows()
        return json_rows(file, self.options.encoding, self.account)


def _utterance(line: int, row: dict[str, Any]) -> _Utterance:
    id_, text, stamp = string(row.get("id")), string(row.get("text")), row.get("timestamp")
    when = from_epoch(stamp)
    if turn := re.fullmatch(r"[0-9]{1,8}(?:\.[0-9]+)?", str(stamp)):
        when = When(EARLIEST + round(float(turn[0]) * 1000))
    elif when.at is None:
        when = from_written(stamp)
    draft = Draft(
        line,
        "" if text in _REMOVED else re.sub(_REDDIT_QUOTE, "> ", text),
        string(row.get("speaker", row.get("user"))) or None,
        when=when,
        id=id_,
        reply_to=string(row.get("reply-to", row.get("reply_to"))),
        gap=DELETED if text in _REMOVED else None,
    )
    return _Utterance(string(row.get("conversation_id", row.get("root"))) or id_ or "0", draft)


def _after_their_parents(utterances: Iterable[_Utterance]) -> Iterator[_Utterance]:
    """An utterance with no time keeps its place in the file, but follows the one it answers."""
    undated = {
        draft.id: (position, draft.reply_to)
        for position, (_, draft) in enumerate(utterances)
        if draft.when.at is None and draft.id
    }
    parents = {parent for _, parent in undated.values()}
    places = {
        draft.id: (draft.when.at, 0)
        for _, draft in (utterances if undated else ())
        if draft.when.at is not None and draft.id in parents
    }
    for id_ in undated:
        ancestors: dict[str, None] = {}
        above: str | None = id_
        while above in undated and above not in places and above not in ancestors:
            ancestors[above] = None
            above = undated[above][1]
        at, order = places.get(above, (EARLIEST, 0))
        for each in reversed(ancestors):
            order = max(order + 1, undated[each][0] * _LEVELS)
            places[each] = (at, order)
    for key, draft in utterances:
        if draft.id in undated:
            at, order = places[draft.id]
            draft = draft._replace(when=When(at), order=order)
        yield _Utterance(key, draft)
