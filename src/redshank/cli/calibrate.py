"""`redshank calibrate`: set a model's threshold from the user's own ordinary chats."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Any

import click

from redshank.cli.common import model_option, notice, rules_option
from redshank.cli.labelled import json_option
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.errors import RedshankError
from redshank.output import json_line
from redshank.readers import Reading, ReadOptions
from redshank.records import Message
from redshank.text import counted

if TYPE_CHECKING:
    from redshank.chat.model import ChatModel
    from redshank.evaluate.traffic import Traffic
    from redshank.models.folder import ModelFolder

_LEAST_RATE = 1e-9
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def _number(typed: str) -> float:
    """Read a typed number, or give NaN. A comma is a decimal one, unless it marks thousands."""
    typed = typed.strip()
    try:
        return float(typed.replace(",", "" if _THOUSANDS.fullmatch(typed) else "."))
    except ValueError:
        return math.nan


def _rate(_: click.Context, __: click.Parameter, typed: str | None) -> float | None:
    if typed is None:
        return None
    part, *whole = re.split("/|in", re.sub(r"%\s*$", "/100", typed), maxsplit=1)
    rate = _number(part) / ((_number(whole[0]) or math.nan) if whole else 1)
    if not _LEAST_RATE <= rate < 1:
        raise click.BadParameter("give a share between 0 and 1, such as 0.01, 1% or 1/100")
    return rate


def _amount(_: click.Context, __: click.Parameter, typed: str | None) -> float | None:
    if typed is not None and not 0 < _number(typed) < math.inf:
        raise click.BadParameter("give a number above 0")
    return None if typed is None else _number(typed)


@click.command()
@click.option(
    "--false-alarms",
    "rate",
    callback=_rate,
    metavar="RATE",
    help="The share of ordinary chats that may alert, such as 0.01 or 1%.",
)
@click.option(
    "--alerts-per-day",
    callback=_amount,
    metavar="N",
    help="Or the false alarms that a day may bring, on chats and accounts together.",
)
@click.option(
    "--chats-per-day",
    callback=_amount,
    metavar="N",
    help="Your new chats a day. Give it if PATH is only a sample.  [default: by the times in PATH]",
)
@click.option(
    "--confidence",
    callback=_rate,
    default="95%",
    show_default=True,
    metavar="SHARE",
    help="How sure to be that the rate holds.",
)
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The new model."
)
@model_option
@rules_option
@json_option
@reading_options
def calibrate(
    paths: Sequence[str],
    read_options: ReadOptions,
    rate: float | None,
    alerts_per_day: float | None,
    chats_per_day: float | None,
    confidence: float,
    out: Path,
    model: Path | None,
    rules: Path | None,
    as_json: bool,
) -> None:
    """Set a model's threshold from the ordinary, whole conversations in PATH.

    It writes a copy of the model with the lowest threshold that keeps to your budget, and says how
    many of your chats it would miss if three signs were put into each.

    Example: redshank calibrate last-week.jsonl --false-alarms 1% --out my-model
    """
    from redshank.accounts.rule import rule_for
    from redshank.chat.model import ChatModel, open_folder
    from redshank.evaluate import calibration
    from redshank.evaluate.splicing import spliced_peaks

    if (rate is None) == (alerts_per_day is None):
        raise click.UsageError("Give either --false-alarms RATE or --alerts-per-day N.")
    if confidence < 0.5:
        raise click.BadParameter("give 50% or more", param_hint="--confidence")
    calibration.check_destination(out)
    source, loaded = open_folder(model), ChatModel.load(model, rules=rules)
    traffic, ordinary = _ordinary(Reading(paths, read_options), source, loaded)
    days = None if chats_per_day else traffic.days
    if alerts_per_day and chats_per_day:
        notice("note: A sample that has only some of an account's chats hides its alerts.")
    if days:
        chats_per_day = len(traffic.rises) / days
    rate = rate or _daily_rate(alerts_per_day or 0, chats_per_day)
    peaks = [traffic.rises[key].peak for key in ordinary]
    accounts, scale = traffic.account_peaks(ordinary), loaded.decider.scale
    if alerts_per_day:
        found = calibration.calibrate_together(peaks, accounts, rate, scale, confidence)
    else:
        found = calibration.calibrate(peaks, rate, scale, confidence)
    account_threshold = rule_for(loaded.signs, loaded.account_threshold).threshold
    spliced = spliced_peaks(
        traffic.sample, ordinary - traffic.not_assessed, traffic.languages, loaded
    )
    alerts = found.alerts + (found.account_alerts or 0)
    folder = calibration.write_calibrated(source, found, out)
    result = {
        **asdict(found),
        "previous_threshold": loaded.threshold,
        "previous_alerts": sum(peak >= loaded.threshold for peak in peaks),
        "accounts": len(accounts),
        "previous_account_alerts": sum(peak >= account_threshold for peak in accounts),
        "spliced_chats": len(spliced),
        "spliced_missed": sum(peak < found.threshold for peak in spliced),
        "previous_spliced_missed": sum(peak < loaded.threshold for peak in spliced),
        "median_messages": median_low(traffic.rises[key].messages for key in ordinary),
        "days": days,
        "chats_per_day": chats_per_day,
        "alerts_per_day": chats_per_day and rate * chats_per_day,
        "expected_alerts_per_day": chats_per_day and alerts / found.chats * chats_per_day,
    }
    click.echo(json_line(result) if as_json else "\n".join(_summary(result)), nl=not as_json)
    options = "--model and the same --rules" if rules else "--model"
    notice(f"Wrote {folder.name} {folder.version} to {out}. Use it with {options}.")


def _ordinary(
    reading: Reading, source: "ModelFolder", model: "ChatModel"
) -> tuple["Traffic", set[str]]:
    """The scored traffic, and the keys of the chats that the bound may rest on."""
    from redshank.corpora.seen import Seen, TextDigest
    from redshank.evaluate.traffic import Traffic

    seen = Seen.in_folder(source)
    wordings: defaultdict[str, TextDigest] = defaultdict(TextDigest)

    def messages() -> Iterator[Message]:
        for message, _ in with_progress(reading):
            if reading.problems:
                break
            if seen:
                wordings[message.conversation].add(message.text)
            yield message

    traffic = Traffic.of(messages(), model)
    if finish(reading) or not traffic.rises:
        raise RedshankError("Nothing was calibrated. Give chats that can all be read.")
    learned = {key for key, wording in wordings.items() if seen and seen.has_chat(key, wording)}
    ordinary = traffic.rises.keys() - traffic.positive - learned
    for keys, why in (
        (traffic.positive, "Left out for being labelled positive"),
        (learned, "Left out because the model learned from them"),
        (traffic.not_assessed & ordinary, "Not assessed, which lowers the rate of alerts"),
    ):
        if keys:
            notice(f"note: {why}: {counted(len(keys), 'chat')}.")
    if ordinary <= traffic.not_assessed:
        raise RedshankError(
            "No chat is left that the model can assess. Give ordinary chats, in a language that "
            "it knows, that it was not trained on."
        )
    return traffic, ordinary


def _daily_rate(alerts_per_day: float, chats_per_day: float | None) -> float:
    if chats_per_day is None:
        raise RedshankError(
            "The messages' times do not cover a day, so the chats per day are unknown. "
            "Give them with --chats-per-day N."
        )
    rate = alerts_per_day / chats_per_day
    if not _LEAST_RATE <= rate < 1:
        raise RedshankError(
            f"{_few(alerts_per_day)} alerts a day is no budget for {_few(chats_per_day)} chats a "
            "day. If the chats are only a sample, give the true number with --chats-per-day N."
        )
    return rate


def _summary(result: dict[str, Any]) -> Iterator[str]:
    from redshank.evaluate.calibration import percent

    yield f"Threshold: {result['threshold']:.6g} (it was {result['previous_threshold']:.6g})."
    yield (
        f"Alerts in these {result['chats']:,} chats: {result['alerts']:,} (there were "
        f"{result['previous_alerts']:,}), of which urgent: {result['urgent']:,}."
    )
    if result["account_threshold"] is not None:
        yield (
            f"Alerts on their {result['accounts']:,} accounts: {result['account_alerts']:,} (there "
            f"were {result['previous_account_alerts']:,}). They count within the budget."
        )
    elif result["previous_account_alerts"]:
        yield (
            f"Alerts on accounts come on top: {result['previous_account_alerts']:,} here. "
            "--alerts-per-day covers both."
        )
    yield (
        f"With {percent(result['confidence'])} confidence, at most {percent(result['rate'])} of "
        f"ordinary chats like these (median length {result['median_messages']:,}) will alert."
    )
    if result["chats_per_day"]:
        yield (
            f"At {_few(result['chats_per_day'])} chats a day, false alarms a day will average at "
            f"most {_few(result['alerts_per_day'])}; these chats suggest "
            f"{_few(result['expected_alerts_per_day'])}."
        )
        if result["days"]:
            yield (
                f"That takes these chats as all your traffic in {_few(result['days'])} days. "
                "If they are a sample, give --chats-per-day N."
            )
    else:
        yield (
            f"For each 1,000 chats a day, false alarms a day will average at most "
            f"{_few(1000 * result['rate'])}. Give --chats-per-day N for your own figure."
        )
    if chats := result["spliced_chats"]:
        missed, before = result["spliced_missed"], result["previous_spliced_missed"]
        yield (
            f"With three different signs spliced into {chats:,} of these chats, it misses "
            f"{missed:,} ({missed / chats:.0%}; it was {before / chats:.0%}). Those are synthetic: "
            "`redshank evaluate` measures true cases."
        )


def _few(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"
