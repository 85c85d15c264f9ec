"""Which lines of an imported conversation the service has already, from another copy of it.

Ids are no guide, since a table or a phone numbers its lines its own way. A line with a time of day
is known by its author, time and text. The others are known by the stretch that they stand in.
In doubt a line is new: one too many costs less than one lost.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice

from redshank.records import Message
from redshank.service.store import hashes, inbox
from redshank.service.store.hashes import WORDING_BYTES, untagged
from redshank.service.store.imported import Stored
from redshank.service.store.inbox import Planned
from redshank.service.store.schema import digest

_CONVINCING = 3
"""Lines in a row that two files are unlikely to share by chance."""
_OVERLAPS_TRIED = 8
"""A flood of one line overlaps itself in as many ways as it is long."""


@dataclass(slots=True)
class Comparison:
    """An imported conversation beside the stored one that has `key`.

    `same` has the stored line for each imported one that has any, by its place in `copy`.
    """

    copy: Sequence[Message]
    key: str
    stored: Sequence[Stored]
    same: dict[int, Stored] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.stored:
            self._recover_hashes()
            self._match_timed()
            self._match_untimed()

    def is_one_chat(self) -> bool:
        """Whether the two are copies though their keys differ, judged as `convert` judges it."""
        own = self.copy[0].conversation
        if not self.same:
            return False
        is_alike = hashes.title_of(own) == hashes.title_of(self.key)
        has_given_key = not (hashes.tag_of(own) and hashes.tag_of(self.key))
        if has_given_key and untagged(own) != untagged(self.key):
            return False
        if not any(line.moment for line in self.same.values()):
            return is_alike and len(self.same) >= min(_CONVINCING, len(self.copy))
        return self._agree() and self._have_same_people(is_alike)

    def plan(self) -> Iterator[Planned]:
        """The lines that bring something new, under the stored conversation's keys."""
        edited = self._edited()
        whole = digest(*(inbox.fingerprint(message).hex() for message in self.copy)).hex()
        taken = {line.mark for line in self.stored}
        for place, message in enumerate(self._rekeyed()):
            original = self.same.get(place) or edited.get(place)
            if original and not original.known.unseen(message):
                continue
            mark = inbox.tabled(message, message.text)
            if not message.id or mark in taken:
                mark = digest(self.key, whole, str(place), *message.wordings)
            taken.add(mark)
            yield Planned(message, mark, original.known.line if original else None)

    def _rekeyed(self) -> Iterator[Message]:
        """The copy under the stored keys, since each export tags a person's name differently."""
        people = {key for line in self.stored for key in (line.known.author, line.to) if key}
        by_name = {untagged(key): key for key in sorted(people) if hashes.tag_of(key)}

        def known(key: str) -> str:
            is_new = key not in people and hashes.tag_of(key)
            return by_name.get(untagged(key), key) if is_new else key

        for message in self.copy:
            keys = self.key, known(message.author), message.to and known(message.to)
            if keys == (message.conversation, message.author, message.to):
                yield message
            else:
                yield replace(message, conversation=keys[0], author=keys[1], to=keys[2])

    def _recover_hashes(self) -> None:
        """Match by first identity the lines that lost their text before wordings had hashes."""
        hashless = {line.mark: line for line in self.stored if line.fingerprint is None}
        so_far = b""
        for message in self._rekeyed() if hashless else ():
            so_far = inbox.chained(so_far, message)
            line = hashless.get(inbox.identity(message) or so_far)
            if (
                line
                and line.known.author in (None, message.author)
                and (line.known.author is None or line.moment == hashes.moment(message.time))
                and message.text not in line.known.unseen(message)
            ):
                line.fingerprint = inbox.fingerprint(message)
                line.moment = hashes.moment(message.time)

    def _match_timed(self) -> None:
        """Match timed lines one to one: a line that one copy has twice was sent twice."""
        waiting: defaultdict[bytes | None, deque[Stored]] = defaultdict(deque)
        for line in self.stored:
            later = hashes.parted(line.known.wordings)[1:] if line.moment else []
            marks = [line.fingerprint, *(hashes.fingerprint("", line.moment, w) for w in later)]
            for mark in marks:
                waiting[mark].append(line)
        used: set[int] = set()
        for place, message in enumerate(self.copy):
            if (moment := hashes.moment(message.time)) is None:
                continue
            for wording in hashes.parted(hashes.wordings(message.author, message.wordings[::-1])):
                lines = waiting.get(hashes.fingerprint("", moment, wording))
                while lines and lines[0].known.line in used:
                    lines.popleft()
                if lines:
                    line = self.same[place] = lines.popleft()
                    line.moment = moment
                    used.add(line.known.line)
                    break

    def _match_untimed(self) -> None:
        places = [at for at, one in enumerate(self.copy) if not hashes.moment(one.time)]
        marks = [inbox.fingerprint(self.copy[at]) for at in places]
        packed = b"".join(marks)
        starts: defaultdict[bytes, list[int]] = defaultdict(list)
        for index, mark in enumerate(marks):
            starts[mark].append(index)
        ids = {line.id for line in self.stored}
        untimed = (line for line in self.stored if places and not line.moment)
        for _, lines in groupby(untimed, lambda line: line.arrival):
            stretch = list(lines)
            ways = _overlaps(packed, starts, stretch, lambda start: places[start] in self.same)
            for start, shared in islice(ways, _OVERLAPS_TRIED):
                pairs = dict(zip(places[start : start + len(shared)], shared, strict=True))
                if not pairs.keys() <= self.same.keys() and self._convinces(pairs, stretch, ids):
                    self.same.update(pairs)
                    break

    def _convinces(
        self, pairs: dict[int, Stored], stretch: Sequence[Stored], ids: set[str | None]
    ) -> bool:
        first = next(iter(pairs))
        numbers = [(self.copy[at].id, line.id) for at, line in pairs.items()]
        if given := [(ours, theirs) for ours, theirs in numbers if ours and theirs]:
            if all(ours == theirs for ours, theirs in given):
                return True
            if self.copy[0].id not in ids:  # The numbers go on from the stored ones: more was said.
                return False
        if len(pairs) >= _CONVINCING:
            return True
        is_next = first - 1 in self.same or (first == 0 and stretch[0] is self.stored[0])
        is_all = len(pairs) == len(self.copy) and pairs[first] is stretch[0]
        return is_all or (is_next and len(pairs) == len(stretch))

    def _edited(self) -> dict[int, Stored]:
        """The stored line that an imported one rewords: it is missing from this copy, has the same
        author and time, and has the same id or the same neighbour."""
        matched = {line.known.line for line in self.same.values()}
        missing = {one.known.line: one for one in self.stored if one.known.line not in matched}
        by_id = {(line.id, line.moment): line for line in missing.values() if line.id}
        edited: dict[int, Stored] = {}
        for place, message in enumerate(self.copy):
            if not missing or place in self.same or not (moment := hashes.moment(message.time)):
                continue
            before = self.same.get(place - 1) or edited.get(place - 1)
            after = self.same.get(place + 1)
            for line in (
                by_id.get((message.id or "", moment)),
                before and missing.get(before.known.line + 1),
                after and missing.get(after.known.line - 1),
            ):
                if (
                    line
                    and line.known.line in missing
                    and line.moment == moment
                    and untagged(line.known.author or "") == untagged(message.author)
                ):
                    edited[place] = missing.pop(line.known.line)
                    break
        return edited

    def _agree(self) -> bool:
        """Whether most lines match in the period that both cover. Some get edited or deleted."""
        ours = [moment for one in self.copy if (moment := hashes.moment(one.time))]
        theirs = [line.moment for line in self.stored if line.moment]
        start, end = max(min(ours), min(theirs)), min(max(ours), max(theirs))
        held = min(sum(start <= moment <= end for moment in side) for side in (ours, theirs))
        return 2 * len(self.same) > held

    def _have_same_people(self, is_alike: bool) -> bool:
        """Whether the people match too, since one person can send the same words to many."""
        ours = {untagged(message.author) for message in self.copy}
        theirs = {untagged(line.known.author) for line in self.stored if line.known.author}
        shared = {untagged(self.copy[place].author) for place in self.same}
        is_opening = len(self.same) == min(len(self.copy), len(self.stored))
        return (
            len(shared) > 1
            or (ours == theirs and (is_alike or len(ours) > 1))
            or (is_alike and (len(ours & theirs) > 1 or is_opening))
        )


def _overlaps(
    copy: bytes,
    starts: dict[bytes, list[int]],
    stretch: Sequence[Stored],
    is_matched: Callable[[int], bool],
) -> Iterator[tuple[int, Sequence[Stored]]]:
    """Each way to lay the stretch over the copy so that they agree wherever both have a line: the
    copy's first line in it, and the stored lines. The longest come first."""
    marks = [line.fingerprint or hashes.UNKNOWN for line in stretch]
    stored, length = memoryview(b"".join(marks)), len(copy) // WORDING_BYTES
    ways = [(start, 0) for start in starts.get(marks[0], ())]
    ways += [(0, skip) for skip, mark in enumerate(marks) if skip and copy.startswith(mark)]
    sized = [(min(length - start, len(marks) - skip), start, skip) for start, skip in ways]
    for size, start, skip in sorted(sized, key=lambda way: (-way[0], is_matched(way[1]))):
        part = stored[skip * WORDING_BYTES : (skip + size) * WORDING_BYTES]
        if copy.startswith(part, start * WORDING_BYTES):
            yield start, stretch[skip : skip + size]
