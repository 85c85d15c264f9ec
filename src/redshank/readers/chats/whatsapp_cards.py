"""The contact cards that were exported beside a WhatsApp chat."""

from collections import Counter
from pathlib import Path

from redshank.readers.account import Account
from redshank.readers.chats.cards import vcard_text
from redshank.readers.chats.whatsapp_wording import plain
from redshank.readers.decoding import whole_text
from redshank.readers.files import InputFile, Walk, noting_failure

SUFFIX = ".vcf"


class Cards:
    """Only a file in the chat's own folder is opened, whatever name the chat gives."""

    def __init__(self) -> None:
        self._place: str | None = None
        self._texts: dict[str, str] = {}
        self._noticed: Counter[str] = Counter()
        self._used: set[tuple[str, str]] = set()

    def notice(self, file: InputFile) -> None:
        """The reading's walk may meet a card before the chat that names it, or after."""
        if file.suffix == SUFFIX and not file.named:
            self._noticed[_key(file, file.path.name)] += 1

    def noticed_and_read(self) -> int:
        return (self._noticed & Counter(key for _, key in self._used)).total()

    def text(self, chat: InputFile, name: str) -> str | None:
        """The card's name, numbers and addresses. None if it is not there."""
        if chat.disk_path is None:
            return None
        is_packed = chat.name != chat.disk_path
        place = chat.disk_path if is_packed else str(Path(chat.disk_path).parent)
        if place != self._place:
            paths = [Path(place)] if is_packed else Path(place).iterdir()
            cards = (path for path in paths if is_packed or _is_card(path))
            self._place, self._texts = place, {}
            for path in cards:
                self._read(str(path))
        if text := self._texts.get(_key(chat, name)):
            self._used.add((place, _key(chat, name)))
        return text

    def _read(self, path: str) -> None:
        aside = Account()  # The reading's own walk counts these files, and reports their damage.
        for file in Walk(aside).files(path):
            if file.suffix == SUFFIX:
                with noting_failure(file.name, aside):
                    key = _key(file, file.path.name)
                    self._texts[key] = vcard_text(whole_text(file, None, aside))


def _key(beside: InputFile, name: str) -> str:
    return plain(f"{beside.path.parent}/{name}")


def _is_card(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and path.is_file() and not path.is_symlink()
