"""The interface of a chat format. docs/adding-a-format.md walks through one."""

from abc import abstractmethod
from collections.abc import Iterator

from redshank.errors import RecordError
from redshank.readers.account import Account
from redshank.readers.base import Format
from redshank.readers.chats.drafts import Draft, Thread
from redshank.readers.chats.store import Store
from redshank.readers.decoding import without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import JsonStream
from redshank.readers.options import ReadOptions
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

    @abstractmethod
    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        """The file's messages. Count a system line in the account; raise InputError to give up."""

    def read(self, file: InputFile) -> Iterator[Message]:
        for thread, draft in self.drafts(file):
            try:
                self.store.add(thread, draft, file.source)
            except RecordError as error:
                remedy = "Correct it, or export the chat again"
                self.account.bad_row(file.error(str(error), remedy, draft.line))
        return iter(())

    def json(self, file: InputFile) -> JsonStream:
        return JsonStream(file, self.options.encoding, self.account)


def title_of(file: InputFile) -> str:
    """The chat's title, by its file's name. For iOS's `_chat.txt`, by its zip's or folder's."""
    path = file.path
    if path.stem == "_chat" and path.parent.name not in ("", ".."):
        return without_surrogates(path.parent.name.removesuffix(".zip"))
    return without_surrogates(path.stem)
