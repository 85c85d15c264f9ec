"""The XML of SMS Backup & Restore: every SMS and MMS of one phone."""

import base64
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redshank.errors import InputError, failing_last
from redshank.readers.account import SYSTEM, UNSENT
from redshank.readers.chats import gaps, tapbacks
from redshank.readers.chats.addresses import digits, one_spelling_each
from redshank.readers.chats.cards import vcard_text
from redshank.readers.chats.drafts import OWNER, Draft, Export, Thread, from_epoch, joined
from redshank.readers.chats.format import ExportFormat
from redshank.readers.decoding import unicode_chunks
from redshank.readers.files import InputFile
from redshank.readers.spool import Spool
from redshank.readers.streams import CHUNK
from redshank.readers.xmlrows import XmlRow, rows_in_chunks, xml_safe

_RECEIVED, _DRAFT = "1", "3"
_SENDER = "137"
_REPORTS = ("134", "135", "136")  # Of delivery and of reading.
_NO_VALUE = ("null", "(Unknown)", "insert-address-token", "NoSubject")
_CARDS = ("text/x-vcard", "text/vcard", "text/directory")
_FORWARD = r"(?i)(?:fwd?|wg|tr|rv|enc):"
_REFERENCE = r"&#(?:x([0-9a-fA-F]{1,6})|([0-9]{1,7}));"
_LONGEST_PAIR = 24


class _Text(NamedTuple):
    """A draft that waits until every spelling of each number has been seen."""

    others: list[str]
    contact: str
    draft: Draft


class Sms(ExportFormat):
    name = "sms"
    app = "SMS"
    order = 200

    def recognises(self, file: InputFile, start: str) -> bool:
        return bool(
            re.match(
                r"\s*+(?:<!--(?:[^-]|-(?!-))*+-->\s*+|<[?!][^>]*+>[^<]*+)*+<smses[\s>/]", start
            )
        )

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        export = Export(self.name)
        threads: dict[str, Thread] = {}
        spellings: set[str] = set()
        chunks = _well_formed(unicode_chunks(file, self.options.encoding, self.account))
        rows = rows_in_chunks(file, 1, chunks)
        with Spool(_Text) as texts, failing_last(rows, InputError) as whole_rows:
            for row in whole_rows:
                if text := self._text(row, export):
                    texts.append(text)
                    spellings.update(text.others, [text.draft.author or ""])
            numbers = one_spelling_each(spellings | {export.owner or ""})
            export.owner = export.owner and numbers[export.owner]
            for others, contact, draft in _with_tapbacks(texts, numbers):
                people = {numbers[each] for each in others}
                key = "~".join(sorted(people - {export.owner} or people))[:900] or "Unknown"
                if key not in threads:
                    # The other's number is the same on the phone of everyone that they write to.
                    identity = export.owner and "~".join(sorted({*people, export.owner}))
                    threads[key] = Thread(export, contact or key, key, identity)
                yield threads[key], draft._replace(author=numbers.get(draft.author or "") or None)

    def _text(self, row: XmlRow, export: Export) -> _Text | None:
        fields = _given(row.attributes)
        box = fields.get("type" if row.tag == "sms" else "msg_box", _RECEIVED)
        if row.tag not in ("sms", "mms") or box == _DRAFT or fields.get("m_type") in _REPORTS:
            self.account.left_out[UNSENT if box == _DRAFT else SYSTEM] += 1
            return None
        others = [digits(each) for each in fields.get("address", "").split("~") if each]
        # A group's names do not come in the order of its numbers.
        contact = fields.get("contact_name", "") if len(others) == 1 else ""
        texts = [fields.get("subject") or fields.get("sub", ""), fields.get("body", "")]
        sender, gap = others[0] if len(others) == 1 else None, None
        signed, listed = None, []
        for tag, attributes in row.inner:
            part = _given(attributes)
            media_type = part.get("ct", "").lower()
            if tag == "addr" and "address" in part:
                listed.append(digits(part["address"]))
                signed = listed[-1] if part.get("type") == _SENDER else signed
            elif tag == "part" and media_type.startswith("text/plain"):
                texts.append(part.get("text", ""))
            elif tag == "part" and media_type.startswith(_CARDS) and (card := _card(part)):
                texts.append(card)
            elif tag == "part" and media_type != "application/smil":
                gap = gap or gaps.kind_of_file(media_type=media_type)
        text = joined(*texts)
        if row.tag == "mms" and not text:
            gap = gap or gaps.ATTACHMENT
        draft = Draft(row.line, text, when=from_epoch(fields.get("date")), gap=gap)
        if re.match(_FORWARD, texts[0]):  # A phone puts this in the subject.
            draft = draft._replace(extras={"forwarded": True})
        if box != _RECEIVED:
            export.owner = export.owner or signed
            return _Text(others or listed, contact, draft._replace(name=OWNER, from_owner=True))
        sender = signed or sender
        draft = draft._replace(author=sender, name=contact, from_owner=False)
        return _Text(others or listed, contact, draft)


def _card(part: dict[str, str]) -> str:
    data = re.sub(r"[^A-Za-z0-9+/]", "", part.get("data", ""))
    whole = data[:-1] if len(data) % 4 == 1 else data
    decoded = base64.b64decode(f"{whole}==").decode(errors="replace")
    return vcard_text(decoded or part.get("text", ""))


def _with_tapbacks(texts: Iterable[_Text], numbers: dict[str, str]) -> Iterator[_Text]:
    """A reaction in any language is known by its repeating what another said first in the chat."""
    quoted = {tapbacks.quoted_opening(text.draft.text) for text in texts} - {None}
    firsts: dict[object, tuple[int, str]] = {}

    def place(text: _Text, opening: str | None) -> object:
        return frozenset(numbers[each] for each in text.others), opening

    def speaker(text: _Text) -> str:
        return numbers.get(text.draft.author or "") or OWNER

    for text in texts if quoted else ():
        if (opening := tapbacks.opening(text.draft.text)) in quoted:
            said = (text.draft.when.at or 0, speaker(text))
            firsts[place(text, opening)] = min(said, firsts.get(place(text, opening), said))
    for text in texts:
        draft = text.draft
        if quoted and (repeated := tapbacks.quoted_opening(draft.text)):
            at, sender = firsts.get(place(text, repeated), (0, speaker(text)))
            is_repeat = sender != speaker(text) and at <= (draft.when.at or 0)
            draft = draft._replace(
                text=tapbacks.with_quotation(draft.text, repeats_another=is_repeat),
                extras=draft.extras or ({"quoted_from": sender} if is_repeat else None),
            )
        yield text._replace(draft=draft)


def _given(attributes: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in attributes.items() if value and value not in _NO_VALUE}


def _well_formed(chunks: Iterator[str]) -> Iterator[str]:
    """Without most of the media, and with emoji that were written in two halves made whole."""
    held = ""
    for chunk in chunks:
        # No text message has an unbroken word this long.
        if len(chunk) == CHUNK and re.fullmatch(r"[A-Za-z0-9+/=\r\n]+", chunk):
            continue
        text = held + chunk
        cut = _last_whole_reference(text)
        held = text[cut:]
        if cut:
            yield _mended(text[:cut])
    if held:
        yield _mended(held)


def _last_whole_reference(text: str) -> int:
    """Where to cut so that neither a reference nor a pair of them is parted."""
    start = max(0, len(text) - _LONGEST_PAIR)
    high = r"&#0*(?:x0*[dD][89abAB]\w\w|55(?:29[6-9]|[3-9]\d\d)|56(?:[0-2]\d\d|3[01]\d));"
    match = re.search(rf"(?:{high})?(?:&#?\w*)?\Z", text[start:])
    return start + match.start() if match else len(text)


def _mended(text: str) -> str:
    def whole(match: re.Match[str]) -> str:
        found = re.findall(_REFERENCE, match[0])
        units = "".join(chr(min(int(x or d, 16 if x else 10), 0x10FFFF)) for x, d in found)
        letters = units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        return "".join(f"&#{ord(letter)};" for letter in xml_safe(letters))

    return xml_safe(re.sub(rf"(?:{_REFERENCE})+", whole, text))
