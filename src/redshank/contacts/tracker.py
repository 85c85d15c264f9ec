"""Contact details in a running conversation."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct

from redshank.contacts.finder import decode, unfold
from redshank.contacts.handles.decoder import handle
from redshank.contacts.intent import (
    EMAIL,
    PHONE,
    SAME,
    is_own,
    kind_of,
    read_bare_name,
    read_bare_number,
    read_intent,
)
from redshank.contacts.phones.numbering_plans import check_region
from redshank.contacts.prefilter import Hints, hints
from redshank.contacts.split_contacts import MOST_CHARACTERS, Fragment, Position, RecentText
from redshank.lang import pooled_words
from redshank.lang.dictionary import is_word
from redshank.platforms.names import PLATFORMS
from redshank.records import INVITE, Contact, Entity, Part
from redshank.text import fold

_MOST_PROMPTS = 6
_MOST_DRAFTS = 4
_MOST_AUTHORS = 24
_PROMPT_LINES = 20
"""Lines for which a request or an offer can still be answered."""
_BARE_REPLIES = 4
"""Messages with other content after which a bare word is no longer taken for the answer."""
_PAUSE_LINES = 6
_DRAFT_LINES = 48
_SHORT_MESSAGE = 24
_SHORT_WORD = 4
_LONGEST_TALK = 2_000
_ADDRESSES_SOMEONE = re.compile(r"\s*@[\w-]+[,:]?\s+(?P<next>[^\W\d]\w*)")


@dataclass(frozen=True, slots=True)
class Sighting:
    """What one message gave.

    `offered`: the author's own contact, unprompted. `answered`: in reply to another's request or
    offer. `replaces`: the place of an earlier contact that has proved to be only the beginning of
    one in `contacts`, and should be dropped.
    """

    contacts: tuple[Contact, ...] = ()
    offered: bool = False
    answered: bool = False
    replaces: Part | None = None


_NOTHING = Sighting()


class _Prompt(Struct):
    """A request for a contact of some kind, or else an offer or a promise of the author's own."""

    author: str
    line: Position
    kind: str
    request: bool = False
    given: bool = False
    replies: Position = 0


class _State(Struct, omit_defaults=True, forbid_unknown_fields=True):
    prompts: Annotated[list[_Prompt], Meta(max_length=_MOST_PROMPTS)] = []
    drafts: Annotated[dict[str, RecentText], Meta(max_length=_MOST_DRAFTS)] = {}
    authors: Annotated[list[str], Meta(max_length=_MOST_AUTHORS)] = []


class ContactTracker:
    """Follows one conversation, to find contacts that are split up or given only as an answer.

    Its state holds the ends of a few recent messages.

    Args:
        region: The two-letter country from which a number with no country code is dialled.

    >>> tracker = ContactTracker()
    >>> _ = tracker.observe(0, "ana", "whats ur snap")
    >>> tracker.observe(1, "ben", "mossy.gecko88").answered
    True
    """

    __slots__ = ("_state", "region")

    def __init__(self, region: str = "US") -> None:
        self.region = check_region(region)
        self._state = _State()

    def to_dict(self) -> dict[str, Any]:
        state: dict[str, Any] = msgspec.to_builtins(self._state)
        return state

    @classmethod
    def from_dict(cls, data: dict[str, Any], region: str = "US") -> Self:
        tracker = cls(region)
        try:
            tracker._state = msgspec.convert(data, _State)
        except msgspec.ValidationError:
            raise ValueError("The contact tracker's state is damaged") from None
        if not {prompt.kind for prompt in tracker._state.prompts} <= {PHONE, EMAIL, *PLATFORMS}:
            raise ValueError("The contact tracker's state names an unknown kind of contact")
        return tracker

    def observe(self, line: int, author: str, text: str, found: Hints | None = None) -> Sighting:
        """Read the next message, and say what contacts it gives. Pass every message, in order.

        Args:
            line: The message's place in the conversation.
            author: Who wrote it.
            text: What it says.
            found: Its `hints`, if they have been worked out already.
        """
        found, state = hints(text) if found is None else found, self._state
        if author not in state.authors:
            state.authors[:] = [*state.authors[1 - _MOST_AUTHORS :], author]
        if state.prompts or state.drafts:
            self._forget(line)
        draft = state.drafts.pop(author, None)
        may_continue = draft and (found.continues or (draft.digits and len(text) <= _SHORT_MESSAGE))
        if not (state.prompts or may_continue) and found.is_plain_talk:
            if len(text) <= _SHORT_MESSAGE:
                self._keep(author, _extended(None, line, text), found)
            return _NOTHING
        return self._read(line, author, text, found, draft)

    def _read(
        self, line: int, author: str, text: str, found: Hints, draft: RecentText | None
    ) -> Sighting:
        promised = self._note_intent(line, author, text) if found.talk else None
        prompt = self._open_prompt(author)
        kind = prompt.kind if prompt else promised
        entities = self._decode(text, found, kind, author)
        contacts = [Contact(entity, line, author) for entity in entities]
        own = any(_is_own(text, entity) for entity in entities)

        replaces = joined = None
        if draft and len(text) <= MOST_CHARACTERS and text.strip():
            joined, replaces = self._join(draft, line, author, text, kind, entities)
        else:
            draft = _extended(None, line, text)
        if draft and joined:
            parts = draft.parts(joined.start, joined.end)
            entity = replace(joined, start=parts[-1].start, end=parts[-1].end)
            contacts = [one for one in contacts if one.entity.start >= entity.end]
            contacts.insert(0, Contact(entity, line, author, parts if len(parts) > 1 else ()))
            own = own or _is_own(draft.text, joined)
        if contacts and _is_unfinished(text, contacts[-1].entity):
            contacts.pop()
        if draft and contacts:
            last = contacts[-1].entity
            shift = len(draft.text) - draft.fragments[-1].start - len(draft.fragments[-1].text)
            start = joined.start if joined and len(contacts) == 1 else last.start + shift
            draft.told, draft.value = (start, last.end + shift), last.value
        if kind is not None or not found.is_plain_talk or len(text) <= _SHORT_MESSAGE:
            self._keep(author, draft, found)
        if prompt and prompt.line < line and not contacts and not found.digits:
            prompt.replies += 1
        return self._conclude(line, author, contacts, own, replaces) if contacts else _NOTHING

    def _decode(
        self, text: str, found: Hints, kind: str | None, author: str, after: int = 0
    ) -> list[Entity]:
        # A bare name is read only where the whole text has nothing else.
        after = 0 if kind in PLATFORMS else after
        platform = None if kind is None else PLATFORMS.get(kind)
        if platform and found.digits and (number := read_bare_number(text, platform)):
            return [number]
        may_be_phone = kind in (PHONE, "") or bool(platform and platform.by_phone)
        entities = decode(text, found, self.region, may_be_phone, after)
        if kind in PLATFORMS and not entities and len(text) <= _LONGEST_TALK:
            folded = fold(text)
            name = read_bare_name(folded)
            if name and PLATFORMS[kind].allows(name.value):
                entities = [unfold(handle(name, PLATFORMS[kind], 2 + name.look), folded)]
        if not entities:
            return entities
        # A participant's name is how people address them, whatever word it stands beside.
        others = {other.lower() for other in self._state.authors if other != author}
        return [one for one in entities if one.value not in others or one.type in (PHONE, EMAIL)]

    def _join(
        self,
        draft: RecentText,
        line: int,
        author: str,
        text: str,
        kind: str | None,
        alone: list[Entity],
    ) -> tuple[Entity | None, Part | None]:
        """Add `text` to the draft, and find a contact that shows only when they are read as one."""
        previous = draft.fragments[-1].text
        if draft.value:
            after_handle = draft.value[0] != "+" and "@" not in draft.value
        else:
            after_handle = kind in PLATFORMS or hints(previous).handle
        glued = draft.continuation(line, text) if after_handle else None
        _extended(draft, line, text, glued)
        if _addresses_someone(text) or not (
            glued or kind is not None or _may_run_on(previous, text)
        ):
            return None, None
        whole = draft.text
        newest = len(whole) - len(draft.fragments[-1].text)
        for entity in self._decode(whole, hints(whole), kind, author, newest):
            if entity.end <= newest or (entity.start >= newest and alone):
                continue
            parts = draft.parts(entity.start, entity.end)
            if alone and not _covers(parts[-1], alone[0]):
                continue
            if entity.type == PHONE and kind != PHONE and _are_replies(parts):
                continue
            if draft.told is None or entity.start >= draft.told[1]:
                return entity, None
            if entity.start == draft.told[0] and entity.value not in (None, draft.value):
                return entity, draft.parts(*draft.told)[-1]
        return None, None

    def _conclude(
        self, line: int, author: str, contacts: list[Contact], own: bool, replaces: Part | None
    ) -> Sighting:
        prompts = self._state.prompts
        answered = any(one.author != author and (one.request or one.given) for one in prompts)
        offered = own and not answered
        for prompt in prompts:
            if _applies(prompt, author):
                prompt.replies = _BARE_REPLIES
        if offered:
            self._add_prompt(_Prompt(author, line, kind_of(contacts[0].entity), given=True))
        return Sighting(tuple(contacts), offered, answered, replaces)

    def _note_intent(self, line: int, author: str, text: str) -> str | None:
        asked, promised = read_intent(fold(text[-_LONGEST_TALK:]))
        prompts = self._state.prompts
        last_kind = prompts[-1].kind if prompts else None
        if asked == SAME:
            asked = last_kind if promised in (None, SAME) else promised
        if promised == SAME:
            promised = last_kind
        if asked is not None:
            self._add_prompt(_Prompt(author, line, asked, request=True))
        if promised is not None:
            self._add_prompt(_Prompt(author, line, promised))
        return promised

    def _open_prompt(self, author: str) -> _Prompt | None:
        """The latest reason to expect a contact from `author`, preferring one with a kind."""
        found = None
        for prompt in self._state.prompts:
            is_open = prompt.replies < _BARE_REPLIES and _applies(prompt, author)
            if is_open and (prompt.kind or not found):
                found = prompt
        return found

    def _add_prompt(self, prompt: _Prompt) -> None:
        prompts = self._state.prompts
        role = prompt.author, prompt.request, prompt.given
        prompts[:] = [one for one in prompts if (one.author, one.request, one.given) != role]
        prompts.append(prompt)
        del prompts[:-_MOST_PROMPTS]

    def _keep(self, author: str, draft: RecentText | None, found: Hints) -> None:
        if draft is not None:
            drafts = self._state.drafts
            draft.digits += found.digits
            drafts[author] = draft
            if len(drafts) > _MOST_DRAFTS:
                del drafts[min(drafts, key=lambda key: _priority(drafts[key]))]

    def _forget(self, line: int) -> None:
        prompts, drafts = self._state.prompts, self._state.drafts
        while prompts and line - prompts[0].line > _PROMPT_LINES:
            del prompts[0]
        for author, draft in list(drafts.items()):
            if line - draft.fragments[-1].line > _PAUSE_LINES:
                del drafts[author]
            else:
                while line - draft.fragments[0].line > _DRAFT_LINES:
                    draft.drop_first()


def _applies(prompt: _Prompt, author: str) -> bool:
    """Whether a prompt calls on `author`: a promise on its maker, the rest on other people."""
    return (prompt.author != author) == (prompt.request or prompt.given)


def _priority(draft: RecentText) -> tuple[bool, int]:
    return draft.digits > 0, draft.fragments[-1].line


def _extended(
    draft: RecentText | None, line: int, text: str, fragment: Fragment | None = None
) -> RecentText | None:
    """The draft with the end of `text` added, or a new one."""
    if fragment is None:
        end = len(text.rstrip())
        kept = text[max(0, end - MOST_CHARACTERS) : end].lstrip()
        if not kept:
            return draft
        if not kept.isascii():
            # Lone surrogates cannot be saved as JSON. One "?" each keeps the positions.
            kept = kept.encode(errors="replace").decode()
        fragment = Fragment(line, end - len(kept), kept)
    if draft is None:
        return RecentText([fragment])
    draft.add(fragment)
    return draft


def _addresses_someone(text: str) -> bool:
    """Whether a message opens as "@sam thanks" does, and so continues nothing."""
    opening = _ADDRESSES_SOMEONE.match(text)
    return opening is not None and opening["next"].lower() not in pooled_words("unfinished_marks")


def _may_run_on(previous: str, text: str) -> bool:
    """Whether the words either side of the break between two messages could be one contact's."""
    ending, opening = hints(" ".join(previous.split()[-4:])), hints(" ".join(text.split()[:4]))
    seam = Hints(ending + opening)
    if ending.digits and (opening.digits or len(text) <= _SHORT_WORD):
        return True
    return seam.email or (ending.handle and opening.continues) or (ending.talk and seam.handle)


def _are_replies(parts: tuple[Part, ...]) -> bool:
    """Whether someone else spoke before each part, as when numbers answer their questions."""
    return len(parts) > 2 and all(second.line - first.line > 1 for first, second in pairwise(parts))


def _covers(part: Part, entity: Entity) -> bool:
    return part.start <= entity.start and part.end >= entity.end


def _is_unfinished(text: str, entity: Entity) -> bool:
    """Whether the message breaks off in a handle or an address, as "snap: rusty" may."""
    rest = text[entity.end :].strip().lower()
    if entity.type in (PHONE, INVITE):
        return False
    if rest:
        return rest == "-" or rest in pooled_words("unfinished_marks")
    is_tagged = text[max(0, entity.start - 1)] in "@$/"
    return entity.value is None or (
        entity.value.isalpha() and is_word(entity.value) and not is_tagged
    )


def _is_own(text: str, entity: Entity) -> bool:
    before, after = text[max(0, entity.start - 100) : entity.start], text[entity.end :][:60]
    return is_own(fold(before).text.lower(), fold(after).text.lower(), entity)
