"""The interface of a chat format. docs/adding-a-format.md walks through one."""

from abc import abstractmethod
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any, ClassVar

from redshank.errors import RecordError
from redshank.readers.account import Account
from redshank.readers.base import Format
from redshank.readers.chats.drafts import Draft, Drafts, Origin, Thread
from redshank.readers.chats.store import Store
from redshank.readers.decoding import without_surrogates
from redshank.readers.files import STDIN, InputFile, noting_failure
from redshank.readers.jsonstream import JsonStream, mapping
from redshank.readers.options import ReadOptions
from redshank.readers.zones import zone_named
from redshank.records import Message, Source


class ChatFormat(Format[Message]):
    """A format of chats. One that streams its messages notes their conversations in `keys`."""

    def __init__(self, options: ReadOptions, account: Account, store: Store) -> None:
        super().__init__(options, account)
        self.store, self.keys = store, store.keys

    def finish(self) -> Iterator[tuple[Message, Source]]:
        return self.store.finish()


class ExportFormat(ChatFormat):
    """A format whose messages wait in the store, to be merged and sorted once all is read."""

    app: ClassVar[str | None] = None
    """What people call the app that the messages were sent in."""

    origin: Origin
    """Where the drafts being yielded come from. `drafts` sets it anew for each sheet or table."""

    @abstractmethod
    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft | Drafts]]:
        """The file's messages. Count a system line in the account; raise InputError to give up."""

    def read(self, file: InputFile) -> Iterator[Message]:
        self.origin = self.origin_in(file)
        zone = zone_named(self.options.timezone) if self.options.timezone else None
        for thread, given in self.drafts(file):
            if isinstance(given, Draft):
                self._add(file, thread, given, zone)
            elif not self.store.add_many(thread, given, self.origin, zone):
                for draft in given.each():
                    self._add(file, thread, draft, zone)
        return iter(())

    def _add(self, file: InputFile, thread: Thread, draft: Draft, zone: tzinfo | None) -> None:
        try:
            self.store.add(thread, draft, self.origin, zone)
        except RecordError as error:
            remedy = "Correct it, or export the chat again"
            self.account.bad_row(file.error(str(error), remedy, draft.line))

    def origin_in(self, file: InputFile, unit: str = "line") -> Origin:
        """The origin of drafts whose `line` counts this `unit` of `file`."""
        top = "standard input" if file.source.file == STDIN else file.source.file
        part = file.name.removeprefix(top).removeprefix("/")
        return Origin(file.source, f"{part}, {unit}" if part else unit, self.app)

    def json(self, file: InputFile) -> JsonStream:
        return JsonStream(file, self.options.encoding, self.account)

    def json_beside(self, file: InputFile, relative: str) -> dict[str, Any]:
        """The object in a small file near `file`. Empty if there is none, or it is damaged."""
        with noting_failure(file.name, self.account), file.beside(relative) as other:
            return mapping(self.json(other).value()) if other else {}
        return {}


def title_of(file: InputFile) -> str:
    """The chat's title, by its file's name. For iOS's `_chat.txt`, by its zip's or folder's."""
    path = file.path
    if path.stem == "_chat" and path.parent.name not in ("", ".."):
        return without_surrogates(path.parent.name.removesuffix(".zip"))
    return without_surrogates(path.stem)
