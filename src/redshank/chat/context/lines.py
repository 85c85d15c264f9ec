"""A message once its conversation has settled whose words are whose."""

from collections.abc import Iterable
from dataclasses import replace

from msgspec import Struct

from redshank.chat.context.current import Context
from redshank.chat.context.passages import Passage, Wording, is_retold, merged
from redshank.chat.signs.definitions import Sign
from redshank.chat.signs.scorer import LineScores
from redshank.contacts.tracker import Sighting
from redshank.records import Contact, Message
from redshank.text import fold

_OFFER_STRENGTH = 0.9
_LEAD_IN = 100
_NOTHING = LineScores("", {}, {}, False)


class Line(Struct):
    """A message, parted by whose words they are. `own` and `relayed` have the signs of all its
    `own_passages` and `relayed_passages`.

    `wholes` has each wording unparted, with the current one last.
    """

    number: int
    message: Message
    wholes: list[Passage]
    own: LineScores
    relayed: LineScores
    own_passages: list[Passage]
    relayed_passages: list[Passage]
    continues: bool = False


def attribute(chat: Context, message: Message, wordings: list[Wording]) -> Line:
    """Part the words of the chat's latest message into its author's own and those passed on."""
    whole, continues = wordings[-1].whole, wordings[-1].continues
    if len(wordings) == 1 and wordings[0].is_all_own and not chat.turns.expects_paste(message):
        return Line(chat.messages, message, [whole], whole.scores, _NOTHING, [whole], [], continues)
    own: list[Passage] = []
    relayed: list[Passage] = []
    parted: list[LineScores] = []
    for wording in wordings:
        parting, whole = wording.parting, wording.whole
        if parting and parting.label and chat.people.named([parting.label], message.author):
            own.append(whole)
            if is_retold(whole.scores):
                relayed += wording.relayed
            continue
        relayed += wording.relayed
        if parting:
            # Parting must lose nothing: a sentence can run across a quotation.
            parted.append(whole.scores)
        if wording.own:
            # Without its quotation, the rest of a retelling can read as the writer's own sign.
            is_anothers = parting and not parting.is_marked and is_retold(whole.scores)
            (relayed if is_anothers else own).append(wording.own)
    if chat.turns.expects_paste(message):
        own, relayed = [], own + relayed
    if message.id is not None and not own:
        chat.turns.note_pasted(message.id)
    own_scores = merged([passage.scores for passage in own]) if own else _NOTHING
    scores = [passage.scores for passage in relayed]
    scores += (_beyond(whole, own_scores) for whole in parted)
    relayed_scores = merged(scores) if scores else _NOTHING
    wholes = [wording.whole for wording in wordings]
    return Line(chat.messages, message, wholes, own_scores, relayed_scores, own, relayed, continues)


def add_contacts(line: Line, sighting: Sighting, signs: Iterable[Sign]) -> tuple[Contact, ...]:
    """Mark an unprompted offer of a contact with the sign for that, which an answer never has.

    Gives the contacts, with those of an announced paste as passed on.
    """
    contacts = sighting.contacts
    if not line.own_passages:
        contacts = tuple(replace(contact, relayed=True) for contact in contacts)
    for sign in (sign for sign in signs if sign.source.offered_contact):
        if sighting.answered:
            line.own, line.relayed = _without(line.own, sign), _without(line.relayed, sign)
        elif sighting.offered and all(contact.relayed for contact in contacts):
            line.relayed = _with_offer(line.relayed, sign)
        elif sighting.offered and not line.own.retelling:
            line.own = _with_offer(line.own, sign)
        elif not sighting.offered and any(_is_retold_offer(line, one) for one in contacts):
            line.relayed = _with_offer(line.relayed, sign)
    return contacts


def _is_retold_offer(line: Line, contact: Contact) -> bool:
    """As in "he said my snap is", which the tracker takes for nobody's offer."""
    if contact.earlier is not None:
        return False
    start, language = contact.entity.start, line.wholes[-1].scores.language
    before = fold(line.message.text[max(0, start - _LEAD_IN) : start]).text.lower()
    if not (retold := language.search("retold_contact", before)):
        return False
    # Whoever is said to have spoken is not the contact's other owner.
    said = before[retold.start() :]
    return bool(
        language.search("owns_contact", said) and not language.search("anothers_contact", said)
    )


def _with_offer(scores: LineScores, sign: Sign) -> LineScores:
    mark = {sign.name: max(scores.signs.get(sign.name, 0), _OFFER_STRENGTH)}
    urgent = mark if sign.urgent and not sign.urgent.output else {}
    return replace(scores, signs=scores.signs | mark, urgency=scores.urgency | urgent)


def _without(scores: LineScores, sign: Sign) -> LineScores:
    signs = {name: score for name, score in scores.signs.items() if name != sign.name}
    return _only(scores, signs)


def _beyond(whole: LineScores, own: LineScores) -> LineScores:
    """What the whole message shows, and its author's own words do not."""
    signs = {sign: strength for sign, strength in whole.signs.items() if sign not in own.signs}
    graver = (sign for sign, score in whole.urgency.items() if score > own.urgency.get(sign, 0))
    return _only(whole, signs | {sign: whole.signs[sign] for sign in graver})


def _only(scores: LineScores, signs: dict[str, float]) -> LineScores:
    urgency = {sign: score for sign, score in scores.urgency.items() if sign in signs}
    return replace(scores, signs=signs, urgency=urgency)
