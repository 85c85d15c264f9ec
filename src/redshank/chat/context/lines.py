"""A message once its conversation has settled whose words are whose."""

from dataclasses import dataclass, replace

from redshank.chat.context.current import Context
from redshank.chat.context.passages import Passage, Wording, is_retold, merged
from redshank.chat.signs.scorer import LineScores
from redshank.contacts.tracker import Sighting
from redshank.records import Contact, Message

_OFFER_STRENGTH = 0.9
_NOTHING = LineScores("", {}, 0.0, False)


@dataclass(slots=True)
class Line:
    """`own` and `relayed` have the signs of all its `own_passages` and `relayed_passages`.

    `wholes` has each wording unparted, with the current one last.
    """

    number: int
    message: Message
    wholes: list[Passage]
    own: LineScores
    relayed: LineScores
    own_passages: list[Passage]
    relayed_passages: list[Passage]


def attribute(chat: Context, message: Message, wordings: list[Wording]) -> Line:
    """Part the words of the chat's latest message into its author's own and those passed on."""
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
    return Line(chat.messages, message, wholes, own_scores, relayed_scores, own, relayed)


def add_contacts(line: Line, sighting: Sighting) -> tuple[Contact, ...]:
    """Mark an unprompted offer of a contact as a move off the platform, which an answer never is.

    Gives the contacts, with those of an announced paste as passed on.
    """
    contacts = sighting.contacts
    if not line.own_passages:
        contacts = tuple(replace(contact, relayed=True) for contact in contacts)
    if sighting.answered:
        line.own, line.relayed = _with_offer(line.own, 0), _with_offer(line.relayed, 0)
    elif sighting.offered and all(contact.relayed for contact in contacts):
        line.relayed = _with_offer(line.relayed, _OFFER_STRENGTH)
    elif sighting.offered and not line.own.retelling:
        line.own = _with_offer(line.own, _OFFER_STRENGTH)
    return contacts


def _with_offer(scores: LineScores, strength: float) -> LineScores:
    signs = dict(scores.signs)
    if strength:
        signs["off_platform"] = max(signs.get("off_platform", 0), strength)
    else:
        signs.pop("off_platform", None)
    return replace(scores, signs=signs)


def _beyond(whole: LineScores, own: LineScores) -> LineScores:
    """What the whole message shows, and its author's own words do not."""
    signs = {sign: strength for sign, strength in whole.signs.items() if sign not in own.signs}
    if whole.exposure > own.exposure:
        signs["threat"] = whole.signs["threat"]
    return replace(whole, signs=signs, exposure=whole.exposure if "threat" in signs else 0.0)
