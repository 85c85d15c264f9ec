"""A store's rows, given back as conversations: merged, keyed and in time order."""

import json
import marshal
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from redshank.readers.account import Account
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import NO_AUTHOR, OWNER, Export, Origin, Thread
from redshank.readers.chats.keys import Keys, scoped
from redshank.readers.chats.members import in_order_read, keys_in, namesakes, split_shared
from redshank.readers.chats.overlaps import Repeats, conversations_of
from redshank.readers.chats.runs import Runs
from redshank.readers.chats.stored_values import member
from redshank.readers.chats.unchecked import Unchecked
from redshank.readers.chats.wordings import apply_edits, in_lots, reconcile_copies
from redshank.readers.places import spelled
from redshank.records import MAX_KEY_LENGTH, MAX_TEXT_LENGTH, Message, Source
from redshank.scratch import Database, DiskDict
from redshank.text import counted

REPEATED_MESSAGE = "repeated message"
TEXTLESS = "textless conversation"

# Where times tie, the copy that starts earlier goes first: a later one may start mid-minute.
_IN_ORDER = """
SELECT at, tie, number, thread, key, print, gap, text, author, name, time, id, extras, origin, line,
    details
FROM row CROSS JOIN copy USING (thread) ORDER BY at, tie, rank, number * direction
"""
_COLUMNS_IN_ORDER = 16


@dataclass(eq=False, slots=True)
class _Conversation:
    """`scope` tags the authors that have only a name. Without a `key`, each row has its own."""

    key: str
    scope: str
    owner: str | None
    is_merged: bool
    has_text: bool
    has_renamed: bool = False
    namesakes: Container[str] = ()


@dataclass(eq=False)
class Ordering:
    """Gives the messages in time order, each once. Gaps go to `_on_gap`, in their place."""

    _threads: list[Thread]
    _origins: Sequence[Origin]
    _database: Database
    _keys: Keys
    _account: Account
    _on_gap: Callable[[gaps.Gap], None] | None
    _renamed: DiskDict[str] = field(default_factory=DiskDict, init=False)

    def of_runs(self, runs: Runs) -> Iterator[tuple[Message, Source]]:
        """The messages of a lone thread, whose rows are nearly sorted."""
        with self._renamed:
            conversations = self._conversations({}, lambda _: runs.keys())
            yield from self._in_order(runs.in_order(_COLUMNS_IN_ORDER), conversations)

    def of_database(self, has_edits: bool) -> Iterator[tuple[Message, Source]]:
        """The messages of every thread, once all their rows are in the database."""
        with self._renamed:
            has_members = any(thread.holds_many for thread in self._threads)
            origins = split_shared(self._threads, self._database) if has_members else {}
            conversations = self._conversations(origins, lambda t: keys_in(t, self._database))
            if has_edits and (repeats := apply_edits(self._database, self._threads)):
                self._account.left_out[REPEATED_MESSAGE] += repeats
            if any(conversation.is_merged for conversation in conversations.values()):
                reconcile_copies(self._database, self._threads)
            self._part_namesakes(conversations)
            yield from self._in_order(self._database.execute(_IN_ORDER), conversations)

    def _part_namesakes(self, conversations: dict[int, _Conversation]) -> None:
        scopes = {
            number: conversation.scope
            for number, conversation in conversations.items()
            if self._threads[number].export.may_hold_names
        }
        if names := namesakes(scopes, self._database):
            for number in scopes:
                conversations[number].namesakes = names
            self._account.notices.append(
                f'Several tables have {counted(len(names), "name")} in common under "author", read '
                'as different people. If they are ids, head the column "author_id".'
            )

    def _conversations(
        self, origins: dict[Thread, Thread], keys_of: Callable[[Thread], Iterable[str]]
    ) -> dict[int, _Conversation]:
        """Each thread's conversation, by the thread's number."""
        by_export: defaultdict[Export, list[Thread]] = defaultdict(list)
        for thread in self._threads:
            if thread not in origins:
                by_export[thread.export].append(thread)
        scopes: dict[Export, str] = {}
        found = {}
        for threads in in_order_read(conversations_of(self._threads, self._database), origins):
            threads.sort(key=lambda thread: (thread.first, thread.last))
            first = threads[0]
            if first.export not in scopes:
                scopes[first.export] = self._keys.new_scope(*_marks(by_export[first.export]))
            scope = claimant = scopes[first.export]
            if not (first.keeps_id or first.holds_many) and len(by_export[first.export]) > 1:
                claimant = self._keys.new_scope(*_marks([first]))
            conversation = _Conversation(
                first.id if first.keeps_id and first.id else scoped(first.title, claimant),
                scope,
                next(filter(None, (thread.export.owner for thread in threads)), None),
                is_merged=len(threads) > 1,
                has_text=any(thread.rows for thread in threads),
            )
            if first.holds_many:
                conversation.key = ""
                for key in keys_of(first):
                    if (claimed := self._keys.claim(key, scope)) != key:
                        self._renamed[member(first.number, key)] = claimed
                        conversation.has_renamed = True
            elif conversation.has_text:
                conversation.key = self._keys.claim(conversation.key, claimant)
            else:
                self._account.left_out[TEXTLESS] += 1
            for rank, thread in enumerate(threads):
                found[thread.number] = conversation
                direction = -1 if thread.newest_first else 1
                copy = (thread.number, rank, direction, first.number, conversation.is_merged)
                self._database.execute("INSERT INTO copy VALUES (?, ?, ?, ?, ?)", copy)
        return found

    def _in_order(
        self, rows: Iterable[Sequence[Any]], of: dict[int, _Conversation]
    ) -> Iterator[tuple[Message, Source]]:
        """The messages of `rows`, in which an absent value may be an empty string."""
        left_out, repeats, threads, origins = (
            self._account.left_out,
            Repeats(),
            self._threads,
            self._origins,
        )
        for (
            at,
            _,
            _,
            number,
            key,
            print_,
            gap,
            text,
            author,
            name,
            time,
            id_,
            extras,
            n,
            line,
            more,
        ) in rows:
            thread, conversation = threads[number], of[number]
            source, place, app = origins[n]
            author, name, time, id_ = author or None, name or None, time or None, id_ or None
            if conversation.has_renamed:
                key = self._renamed.get(member(number, key)) or key
            key = conversation.key or key
            # With no time of day, the same words in two parts are likelier said twice than copied.
            part = n if thread.in_parts and "T" in (time or "") else None
            if (conversation.is_merged or part is not None) and repeats.has_seen(
                key, thread, part, at, print_, id_
            ):
                left_out[REPEATED_MESSAGE] += not gap
                continue
            if resolve := thread.export.resolve:
                name, text = resolve(author, name, text)
                name, text = name and name[:MAX_KEY_LENGTH], text[:MAX_TEXT_LENGTH]
            reply_to = to = from_owner = doubt = None
            if more:
                reply_to, to, to_name, own_app, from_owner, doubt = marshal.loads(more)
                to_name = to if to in conversation.namesakes else to_name
                to = scoped(to_name, conversation.scope) if to_name else to
                app, reply_to = own_app or app, reply_to or None
            place = f"{place} {spelled(line)}"
            if author in conversation.namesakes:
                author, name = None, author
            if author is None and name == OWNER and conversation.owner:
                author, name = conversation.owner, None
            elif author is None and (name or text):
                name = name or NO_AUTHOR
                author = scoped(name, conversation.scope)
            if gap:
                left_out[gaps.REASONS[gap]] += 1
                if self._on_gap and conversation.has_text:
                    self._on_gap(gaps.Gap(key, gap, author, name, time, app, source.file, place))
            if not text:
                continue
            message = Unchecked(
                key, author, text, id_, time, name, to, reply_to, app, from_owner, doubt,
                source.file, place,
            )  # fmt: skip
            message.__class__ = Message
            if not extras:
                yield message, source
                continue
            given = _extras(extras, thread.export)
            for *earlier, last in in_lots([*given.pop("earlier"), text]):
                yield replace(message, text=last, earlier=tuple(earlier) or None, **given), source


def _marks(threads: Sequence[Thread]) -> tuple[object, ...]:
    """What a tag is made from. An identity keeps it the same in every export of the chat."""
    first = threads[0]
    if len(threads) == 1 and first.identity:
        return first.export.format, first.identity
    return (sum(thread.digest for thread in threads),)


def _extras(stored: str, export: Export) -> dict[str, Any]:
    items = json.loads(stored).items()
    extras: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in items}
    resolve = export.resolve or (lambda _, name, text: (name, text))
    for name in extras.keys() & {"forwarded_from", "quoted_from"}:
        sender, _ = resolve(extras[name], extras[name], "")
        extras[name] = sender and sender[:MAX_KEY_LENGTH]
    wordings = extras.get("earlier") or ()
    extras["earlier"] = [resolve(None, None, each)[1][:MAX_TEXT_LENGTH] for each in wordings]
    return extras
