"""Sets a model's threshold from ordinary chats, so that it keeps to a budget of false alarms."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from redshank.accounts.rule import fitted
from redshank.chat.evidence.policy import Scale
from redshank.chat.model import KIND, METHODS
from redshank.errors import ModelError, RedshankError
from redshank.evaluate.binomial import CONFIDENCE, allowed_alerts, chats_needed, upper_rate
from redshank.models.folder import CARD, MANIFEST, ModelFolder, write_model_folder
from redshank.text import counted

_MOST_ALERTS = 1_000
"""A sample that must hold more than this many is no practical advice."""
_RECORD = "recalibration"
_CARD_HEADING = "\n## Calibration\n"


@dataclass(frozen=True)
class Calibration:
    """With probability `confidence`, at most `rate` of the ordinary chats to come will alert.

    `alerts` of the `chats` reach the threshold, and `urgent` of those would at any threshold.
    With an `account_threshold`, the rate covers the `account_alerts` too.
    """

    threshold: float
    rate: float
    confidence: float
    chats: int
    alerts: int
    urgent: int
    account_threshold: float | None = None
    account_alerts: int | None = None


def calibrate(
    peaks: Sequence[float], rate: float, scale: Scale, confidence: float = CONFIDENCE
) -> Calibration:
    """The lowest threshold that keeps to `rate`. `peaks` has each whole chat's `Rise.peak`."""
    allowed = allowed_alerts(len(peaks), rate, confidence)
    urgent = sum(peak == math.inf for peak in peaks)
    always = sum(peak >= scale.most for peak in peaks)
    if allowed < always:
        raise RedshankError(_out_of_reach(len(peaks), always, urgent, rate, confidence))
    threshold = scale.above(sorted(peaks, reverse=True)[allowed])
    alerts = sum(peak >= threshold for peak in peaks)
    return Calibration(threshold, rate, confidence, len(peaks), alerts, urgent)


def calibrate_together(
    peaks: Sequence[float],
    account_peaks: Sequence[float],
    rate: float,
    scale: Scale,
    confidence: float = CONFIDENCE,
) -> Calibration:
    """`calibrate`, where the alerts on accounts spend the same budget of `rate` for each chat.

    Accounts keep their built-in threshold unless they would take over half of what the urgent chats
    leave. The chats get the rest.
    """
    alone = calibrate(peaks, rate, scale, confidence)
    allowed = allowed_alerts(len(peaks), rate, confidence)
    share = math.ceil((allowed - sum(peak >= scale.most for peak in peaks)) / 2)
    first_left_out = max(sorted(account_peaks, reverse=True)[share:], default=0)
    for_accounts = Scale(fitted().threshold).above(first_left_out)
    spent = sum(peak >= for_accounts for peak in account_peaks)
    threshold = scale.above(sorted(peaks, reverse=True)[allowed - spent])
    return replace(
        alone,
        threshold=threshold,
        alerts=sum(peak >= threshold for peak in peaks),
        account_threshold=for_accounts,
        account_alerts=spent,
    )


def percent(rate: float) -> str:
    return f"{100 * rate:.3g}%" if rate < 0.9 else f"{100 * rate:g}%"


def _out_of_reach(chats: int, always: int, urgent: int, rate: float, confidence: float) -> str:
    """Why not, and what would work. `always` of the `chats` alert at any threshold."""
    budget = f"a rate of {percent(rate)} with {percent(confidence)} confidence"
    if chats < (fewest := chats_needed(rate, confidence)):
        text = (
            f"{counted(chats, 'chat')}: too few to show {budget}, which takes at least {fewest:,}."
        )
    else:
        text = f"No threshold shows {budget}."
    remedies = []
    if (needed := _sample_needed(always / max(chats, 1), rate, confidence)) is not None:
        remedies.append(f"give {'about ' if always else ''}{needed:,} chats")
    if (reachable := _rounded_up(upper_rate(always, chats, confidence))) < 1:
        remedies.append(f"allow {percent(reachable)} or more")
    if always:
        text += (
            f" {always:,} of the {chats:,} chats alert at any threshold, {urgent:,} of them for an "
            "urgent sign."
        )
        remedies.append("read them with `redshank scan` and give true ones conversation_label 1")
    return f"{text} {', or '.join(remedies).capitalize()}".strip(" .") + "."


def _sample_needed(share: float, rate: float, confidence: float) -> int | None:
    """The fewest chats that show `rate` if `share` of them always alert. None if none would."""
    alerts = 0
    while share < rate and alerts <= _MOST_ALERTS:
        chats = chats_needed(rate, confidence, alerts)
        if (expected := math.ceil(share * chats)) <= alerts:
            return chats
        alerts = max(expected, alerts + alerts // 10)
    return None


def _rounded_up(rate: float) -> float:
    """To two digits, so that the rate works when it is typed in."""
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return round(math.ceil(rate / unit) * unit, 12)


def check_destination(out: Path) -> None:
    """The folder is replaced, so it may hold nothing but an earlier calibration."""
    if out.exists() and not out.is_dir():
        raise ModelError(f"{out} is a file. Choose a new or empty folder.")
    found = {file.relative_to(out).as_posix() for file in out.rglob("*") if file.is_file()}
    earlier = ModelFolder.open(out, KIND, *METHODS) if MANIFEST in found else None
    if found and not (
        earlier and _RECORD in earlier.provenance and found <= {MANIFEST, *earlier.hashes}
    ):
        raise ModelError(
            f"{out} holds something other than a calibrated model. Choose a new or empty folder."
        )
    nearest = next(folder for folder in out.resolve().parents if folder.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ModelError(
            f"Cannot write {out}: {error.strerror}. Choose a folder that you can write to."
        ) from None


def write_calibrated(source: ModelFolder, calibration: Calibration, out: Path) -> ModelFolder:
    """A whole copy of `source` that differs only in its thresholds, and says so in its card."""
    check_destination(out)
    files = {name: source.read(name) for name in source.hashes}
    if outside := [name for name in files if Path(name).anchor or ".." in Path(name).parts]:
        raise ModelError(f"{source.path / MANIFEST} lists {outside[0]}, outside its folder.")
    card = files.get(CARD, b"").decode(errors="replace").partition(_CARD_HEADING)[0]
    files[CARD] = (
        f"{card}{_CARD_HEADING}\n`redshank calibrate` has replaced the alert threshold described "
        f"above with {calibration.threshold:.6g}, from {calibration.chats:,} ordinary chats. With "
        f"{percent(calibration.confidence)} confidence, at most {percent(calibration.rate)} of "
        "chats like those will alert. That says nothing of how many true cases it finds.\n"
    ).encode()
    settings, changed = dict(source.settings), {"threshold": calibration.threshold}
    settings |= {"policy": settings["policy"] | changed} if source.kind == KIND else changed
    if calibration.account_threshold is not None:
        settings["account_threshold"] = calibration.account_threshold
        files[CARD] += (
            f"Alerts on accounts, from a score of {calibration.account_threshold:.6g}, count "
            "within that share.\n"
        ).encode()
    return write_model_folder(
        out.resolve(),
        files,
        kind=source.kind,
        name=source.name,
        labels=source.labels,
        settings=settings,
        provenance={**source.provenance, _RECORD: {"from": source.version, **asdict(calibration)}},
    )
