"""Trains by the `stream` method: from the built-in model, and only as far as the data supports.

The signs' own alerts always stand. A `Discount` can take false ones away, and a judge can add
others. Each is kept only if it does better on held-out chats, and no worse on `Trials`.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

from redshank.chat.model import ChatModel, open_folder
from redshank.corpora.labelled import LabelledChat
from redshank.models.folder import NETWORK, ModelFolder
from redshank.train.chat import stream
from redshank.train.chat.comparison import (
    INNOCENT,
    MARGIN,
    NEGATIVES,
    PATTERNS,
    POSITIVES,
    Group,
    Results,
    WorseModelError,
    compared,
    compared_marks,
    refusal,
)
from redshank.train.chat.discount import Discount
from redshank.train.chat.drafts import Draft, signs_draft, trained_draft
from redshank.train.chat.job import Job
from redshank.train.chat.labels import ENOUGH_LINES, without_line_labels
from redshank.train.chat.outcomes import Outcome, labelled, replay
from redshank.train.chat.thresholds import best_threshold
from redshank.train.chat.trials import Trials

_TELLING_SHARE = 1 / 3
_CAUTIONS = (0.0, 1.0, 2.0)
"""The log odds from which a line is discounted. The first that does no harm is kept."""
_FEWEST_POSITIVES = 3
"""Held out. With fewer, nothing shows that a discount spares the team's own true cases."""
_FEWEST_MISSED, _FEWEST_QUIET = 10, 50
"""Positive and negative chats that did not alert. With fewer, no judge is trained."""
_FEWEST_TRIALS, _MOST_TRIALS, _TRIALS_A_CHAT = 20, 200, 10
_MOST_LESSONS = 100
_SURE = 1 - 1e-9


def is_about_signs(outcomes: Sequence[Outcome]) -> bool:
    """Whether the labels judge what the built-in model looks for, and not something else."""
    signed = [each.alert or each.most_signs > 1 for each in labelled(outcomes, 1)]
    dismissed = [each.alert for each in labelled(outcomes, 0)]
    return max(mean(signed or [0]), mean(dismissed or [0])) >= _TELLING_SHARE


@dataclass
class Improver:
    """One run. `train` and `dev` have the `built_in` model's outcomes for the job's chats.

    `cleared` is as for `Discount.fit`, and drafts are written under `scratch`.
    """

    job: Job
    built_in: ChatModel
    train: Sequence[Outcome]
    dev: Sequence[Outcome]
    cleared: Container[tuple[str, int]]
    scratch: Path

    def __post_init__(self) -> None:
        self._about_signs = is_about_signs([*self.train, *self.dev])
        self._trials = Trials(self.dev, self.job.seed, held_out=True)
        self._before: dict[Group, Sequence[Outcome]] = {}
        if self.job.levels.conversations:
            self._before = {POSITIVES: labelled(self.dev, 1), NEGATIVES: labelled(self.dev, 0)}
        self._signs: ModelFolder = open_folder(None)
        self._by_signs: Results = self._before
        self._refusal: WorseModelError | None = None

    def draft(self) -> Draft:
        """The model to write. Raises WorseModelError if what it learned does harm."""
        job = self._supported()
        draft = self._discounted()
        if job.levels.conversations or job.levels.lines:
            draft = self._with_judge(job) or draft
        elif job.options.encoder:
            job.say("note: There is nothing here for --encoder to learn, so it is not used.")
        if draft is None and self._refusal:
            raise self._refusal
        return draft or signs_draft(self.job, self._signs, {}, _UNCHANGED, [])

    def _supported(self) -> Job:
        """The job, less the levels at which too little is known to overrule the built-in model."""
        job, every = self.job, [*self.train, *self.dev]
        if not self._about_signs:
            return job
        missed, quiet = (sum(not each.alert for each in labelled(every, it)) for it in (1, 0))
        if missed < _FEWEST_MISSED or quiet < _FEWEST_QUIET:
            job = replace(job, levels=replace(job.levels, conversations=False, authors=False))
            job.say(
                f"Chats that did not alert: {missed:,} positive and {quiet:,} negative. Learning "
                f"to raise new alerts takes {_FEWEST_MISSED} and {_FEWEST_QUIET}."
            )
        if job.levels.lines and (count := _unmarked_labels(self.train)) < ENOUGH_LINES:
            train, dev = (list(map(without_line_labels, part)) for part in (job.train, job.dev))
            job = replace(job, train=train, dev=dev, levels=replace(job.levels, lines=()))
            job.say(
                f"Lines with a label that the built-in model did not give: {count:,}. Replacing "
                f"its marks takes {ENOUGH_LINES}; `redshank train signs` learns from a few dozen."
            )
        return job

    def _discounted(self) -> Draft | None:
        """A sign model with fewer false alarms, which any judge then builds on."""
        before = self._before
        if not (self._about_signs and any(each.alert for each in before[NEGATIVES])):
            return None
        if len(before[POSITIVES]) < _FEWEST_POSITIVES:
            return None
        if (discount := Discount.fit(self.train, self.cleared, self.built_in)) is None:
            return None
        self.job.say("Learning which sign lines were innocent.")
        for caution in _CAUTIONS:
            files = {NETWORK: discount.network(self._signs, caution)}
            draft = signs_draft(self.job, self._signs, files, _DISCOUNTED, [])
            folder = draft.write(self.scratch / "signs")
            model = ChatModel.load(folder.path)
            [alarms] = compared(before, self._replayed(model, [NEGATIVES]))
            if alarms.trained >= alarms.built_in:
                break
            if PATTERNS not in before:
                before[PATTERNS] = replay(self._trials.chats(_MOST_TRIALS, 3), self.built_in)
                self._add_innocent()
            after = self._replayed(model, list(before))
            rows = compared(before, after)
            if not (error := refusal(rows)):
                draft = signs_draft(self.job, self._signs, files, _DISCOUNTED, rows)
                self._signs, self._by_signs = folder, after
                return draft
            self._refusal = self._refusal or error
        return None

    def _with_judge(self, job: Job) -> Draft | None:
        """A `stream` model, or None if it adds nothing to the signs."""
        if job.levels.conversations:
            count = min(len(labelled(self.train, 0)), _MOST_LESSONS)
            trials = Trials(self.train, job.seed, held_out=False)
            lessons = [*trials.chats(count // 4, 0), *trials.chats(count, 1)]
            lessons += [*trials.chats(count, 2), *trials.padded(job.train, _MOST_LESSONS)]
            job = replace(job, lessons=lessons)
            self._add_innocent()
        trained = stream.train(job, self._signs)
        folder = trained_draft(job, trained, self.built_in).write(self.scratch / "stream")
        by_signs = self._by_signs
        rows, alerts = compared(self._before, by_signs), None
        if signs := {sign.name for sign in self.built_in.signs}.intersection(job.levels.lines):
            marked = replay(job.dev, ChatModel.load(folder.path))
            marks = [compared_marks(self.dev, marked, signs)]
        else:
            marks = []
        if job.levels.conversations:
            judged = self._replayed(ChatModel.load(folder.path), [NEGATIVES, POSITIVES, *INNOCENT])
            threshold = _threshold(by_signs, judged, _floor(by_signs, judged))
            together = _together(by_signs, judged, threshold)
            [gain] = compared(by_signs, {POSITIVES: together[POSITIVES]})
            if gain.trained == gain.built_in and not job.levels.lines:
                bold = _together(by_signs, judged, _threshold(by_signs, judged, 0))
                self._refusal = self._refusal or refusal(compared(self._before, bold))
                return None
            rows = compared(self._before, together)
            settings = {**trained.settings, "signs_level": threshold}
            trained = replace(trained, settings=settings, threshold=threshold)
            alerts = (
                f"It alerts where its signs do, and at a score of {threshold:.3g}. That was chosen "
                "on the chats in the comparison, so expect more errors on others."
            )
        if error := refusal([*rows, *marks]):
            raise error
        return trained_draft(job, trained, self.built_in, alerts, [*rows, *marks])

    def _add_innocent(self) -> None:
        count = _TRIALS_A_CHAT * len(self._before[NEGATIVES])
        count = min(max(count, _FEWEST_TRIALS), _MOST_TRIALS)
        for signs, group in enumerate(INNOCENT):
            if group not in self._before:
                chats = self._trials.chats(count if signs else count // 4, signs)
                self._before[group] = replay(chats, self.built_in)

    def _replayed(
        self, model: ChatModel, groups: Sequence[Group]
    ) -> dict[Group, Sequence[Outcome]]:
        return {group: replay(_chats(self._before[group]), model) for group in groups}


_DISCOUNTED = (
    "It is the built-in model, but for weaker marks on lines like those that led to false alarms."
)
_UNCHANGED = (
    "These chats gave no safe reason to change the built-in model, so this one alerts exactly as "
    "that does. It takes about ten escalated chats, and ten dismissed ones that are alike, to "
    "learn a kind of false alarm."
)


def _chats(outcomes: Sequence[Outcome]) -> list[LabelledChat]:
    return [outcome.chat for outcome in outcomes]


def _unmarked_labels(outcomes: Sequence[Outcome]) -> int:
    return sum(
        not set(message.line_labels or ()).issubset(outcome.marks.get(row, ()))
        for outcome in outcomes
        for row, message in enumerate(outcome.chat.messages)
    )


def _floor(by_signs: Results, judged: Results) -> float:
    """The score above which the judge adds at most half the margin to any group's false alarms.
    The other half is left for chats that it has not met."""
    floor = 0.0
    for group in (NEGATIVES, *INNOCENT):
        pairs = zip(by_signs[group], judged[group], strict=True)
        peaks = sorted((new.peak for old, new in pairs if not old.alert), reverse=True)
        floor = max([floor, *peaks[int(MARGIN / 2 * len(judged[group])) :]])
    return min(floor, _SURE)


def _threshold(by_signs: Results, judged: Results, floor: float) -> float:
    """The one above `floor` with the best F1 on the held-out chats, beside the signs' alerts."""
    pairs = [
        (1.0 if old.alert else max(new.peak - floor, 0) / (1 - floor), group.should_alert)
        for group in (NEGATIVES, POSITIVES)
        for old, new in zip(by_signs[group], judged[group], strict=True)
    ]
    scores, truth = zip(*pairs, strict=True)
    return floor + (1 - floor) * best_threshold(scores, truth)[0]


def _together(by_signs: Results, judged: Results, threshold: float) -> Results:
    """The signs' outcomes, with the alerts that the judge adds at this threshold."""
    added = {
        group: [
            replace(old, alert=old.alert or new.peak >= threshold)
            for old, new in zip(by_signs[group], outcomes, strict=True)
        ]
        for group, outcomes in judged.items()
    }
    return {**by_signs, **added}
