"""A sign scorer under a team's rules."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import partial

from redshank.chat.context.passages import Passage, Wording, is_retold
from redshank.chat.rules.addresses import OwnAddresses
from redshank.chat.rules.file import Rules
from redshank.chat.rules.phrases import Phrases, without
from redshank.chat.signs.scorer import FURTHER_SIGN, LineScores, SignScorer
from redshank.records import Contact

_Score = Callable[[Sequence[str]], list[LineScores]]


class RuledScorer(SignScorer):
    """Scores as `base` does, less the exempt words. It notes each phrase in `LineScores.rules`,
    and `mark` makes signs of those once the line has been read in its context."""

    def __init__(self, base: SignScorer, rules: Rules) -> None:
        vars(self).update(vars(base), signs=rules.weighed(base.signs))
        self._base, self._thorough = base, base.unscreened()
        self._own = OwnAddresses(rules.domains, rules.handles)
        self._offers = {sign.name for sign in self.signs if sign.source.offered_contact}
        self._added, self._exempt = (
            Phrases(
                ((text, r.sign, r.name) for r in each for text in r.phrases),
                self.speller.as_english,
            )
            for each in (rules.added, rules.exempt)
        )

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        distinct = list(dict.fromkeys(texts))
        scores = dict(zip(distinct, self._base.score(distinct), strict=True))
        named = {text: rules for text in distinct if (rules := self._rules_in(text))}
        # Only the encoder can tell whether a phrase is the writer's own or retold.
        unread = [text for text in named if not scores[text].vectors]
        for text, read in zip(unread, self._thorough.score(unread), strict=True):
            scores[text] = replace(scores[text], retelling=is_retold(read))
        self._spare(scores, self._base.score)
        scores |= {text: replace(scores[text], rules=rules) for text, rules in named.items()}
        return [scores[text] for text in texts]

    def glance(self, texts: Sequence[str], bar: float = 0) -> list[LineScores]:
        """Exemptions hold only for a run, which has a `bar`. If they held for its earlier pieces
        too, the run's last line could seem to bring a sign that those had shown."""
        scores = dict(zip(texts, self._base.glance(texts, bar), strict=True))
        if bar:
            self._spare(scores, partial(self._base.glance, bar=bar))
        return [scores[text] for text in texts]

    def mark(self, wording: Wording) -> None:
        """Give each passage its rules' signs. Those in a retelling count as passed on."""
        for passage in [each for each in wording.passages() if each.scores.rules]:
            scores = passage.scores
            marks = dict.fromkeys(scores.rules, 1.0)
            urgent = {s: 1.0 for s in marks if s in self._urgent and self._urgent[s] is None}
            marked = replace(scores, signs=scores.signs | marks, urgency=scores.urgency | urgent)
            if is_retold(scores):
                wording.relayed.append(Passage(passage.message, marked))
            else:
                passage.scores = marked

    def is_own(self, contacts: Sequence[Contact]) -> bool:
        """Whether these are all the team's own, so that to give them is no offer."""
        return all(self._own.has(contact.entity) for contact in contacts)

    def _rules_in(self, text: str) -> dict[str, str]:
        """The first rule for each sign, but for those whose phrase is inside an exempt one."""
        if not (hits := self._added.find(text)):
            return {}
        rules: dict[str, str] = {}
        reach: dict[str | None, int] = {}
        exempt = [hit._replace(rule="") for hit in self._exempt.find(text)]
        for hit in sorted(exempt + hits, key=lambda hit: hit.start):
            if not hit.rule:
                reach[hit.sign] = max(reach.get(hit.sign, 0), hit.end)
            elif hit.sign and hit.end > max(reach.get(hit.sign, 0), reach.get(None, 0)):
                rules.setdefault(hit.sign, hit.rule)
        return rules

    def _spare(self, scores: dict[str, LineScores], score: _Score) -> None:
        """Score again without them each marked text that has exempt words or an own address."""
        cuts = [
            (text, rest, signs)
            for text, found in scores.items()
            if found.signs or found.doubts
            for rest, signs in self._rests(text, [*found.signs, *found.doubts]).items()
        ]
        for (text, _, signs), rest in zip(cuts, score([cut[1] for cut in cuts]), strict=True):
            scores[text] = self._with_rest(scores[text], rest, signs)

    def _rests(self, text: str, shown: Sequence[str]) -> dict[str, list[str]]:
        """What is left of `text` to judge each sign by, where that is not all of it."""
        hits = self._exempt.find(text)
        pointless = self._own and not self._offers.isdisjoint(shown)
        rests: dict[str, list[str]] = {}
        for sign in (each.name for each in self.signs) if hits or pointless else ():
            rest = without(text, (hit[:2] for hit in hits if hit.sign in (None, sign)))
            if pointless and sign in self._offers:
                rest = self._own.without_pointers(rest)
            if rest != text:
                rests.setdefault(rest, []).append(sign)
        return rests

    def _with_rest(self, whole: LineScores, rest: LineScores, judged: Container[str]) -> LineScores:
        """`whole` with the `judged` signs as the `rest` shows them, but for an urgent one.

        A sign that only the rest shows must be clear, since its sentence now has a hole. An added
        sign never is: its head would finish "send me a" with its own lure.
        """
        urgent = self.urgent_in(whole)
        kept = {s: chance for s, chance in whole.signs.items() if s not in judged or s in urgent}
        may_be_new = () if whole.retelling else self._outputs
        left = {
            sign: chance
            for sign, chance in rest.signs.items()
            if sign in judged and sign not in kept
            if sign in whole.signs or (chance >= FURTHER_SIGN and sign in may_be_new)
        }
        urgency = {s: score for s, score in whole.urgency.items() if s in kept}
        urgency |= {s: score for s, score in rest.urgency.items() if s in left}
        doubts = [sign for sign in whole.doubts if sign not in judged]
        return replace(whole, signs=kept | left, urgency=urgency, doubts=doubts)
