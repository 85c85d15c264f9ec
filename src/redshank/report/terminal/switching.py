"""A comparison of two models or rule files, for a terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from tabulate import tabulate

from redshank.output import printable
from redshank.text import counted

_MOST_CHANGES, _MOST_LINES, _WIDTH = 20, 8, 80
_ROWS = {
    "alerts": "Chats that alert",
    "urgent": "Urgent ones",
    "account_alerts": "Further alerts on accounts",
    "messages": "Messages in alerted chats",
    "marked_lines": "Marked lines",
    "not_assessed": "Chats not assessed",
}


def switching_text(found: dict[str, Any], *, show_all: bool) -> str:
    return "".join(f"{line}\n" for line in _lines(found, None if show_all else _MOST_CHANGES))


def _lines(found: dict[str, Any], most: int | None) -> Iterator[str]:
    old, new = found["old"], found["new"]
    for name, side in (("Old", old), ("New", new)):
        rules = f"rules {side['rules']}" if side["rules"] else "no rules"
        yield printable(f"{name}: {side['model']}, {rules}")
    rows: list[tuple[Any, ...]] = [(name, old[key], new[key]) for key, name in _ROWS.items()]
    cases = [side["alerts"] + side["account_alerts"] for side in (old, new)]
    rows.append(
        ("Alerts for each 1,000 chats", *(1_000 * n / found["conversations"] for n in cases))
    )
    if days := found["days"]:
        rows.append(("Alerts a day", *(count / days for count in cases)))
    marks = ((s, old["marks"][s], new["marks"][s]) for s in sorted(old["marks"] | new["marks"]))
    rows += ((f"Marks of {printable(sign)}", was, now) for sign, was, now in marks if was != now)
    cells = [(name, _number(was), _number(now), _number(now - was, "+")) for name, was, now in rows]
    headers = f"In {counted(found['conversations'], 'chat')}", "Old", "New", "Change"
    yield "\n" + tabulate(cells, headers, disable_numparse=True, colalign=("left", *["right"] * 3))
    counts = Counter(each["change"] for each in found["changes"])
    yield f"\nAlerts gained: {counts['gained']:,}. Alerts lost: {counts['lost']:,}."
    shown: Counter[str] = Counter()
    for change in (*found["changes"], *found["account_changes"]):
        kind = f"{change['change']} account" if "account" in change else change["change"]
        shown[kind] += 1
        if most is None or shown[kind] <= most:
            yield ""
            lines = _account(change) if "account" in change else _chat(change, most and _MOST_LINES)
            yield from map(printable, lines)
    if most and (hidden := sum(max(count - most, 0) for count in shown.values())):
        yield f"\n--all lists {counted(hidden, 'more change')}."


def _chat(change: dict[str, Any], most: int | None) -> Iterator[str]:
    risks = f"risk {change['old']['risk']:.2f} -> {change['new']['risk']:.2f}"
    yield f"{change['change'].upper()}  {change['conversation']}  ({risks})"
    lines = [e for e in change["lines"] if e["evidence"] or e["old_signs"] != e["new_signs"]]
    chosen = sorted(lines, key=lambda each: not each["evidence"])[:most]
    for line in sorted(chosen, key=lambda each: each["line"]):
        was = ", ".join(line["old_signs"]) or "none"
        rules = line["rules"]
        now = ", ".join(f"{s} (rule {rules[s]})" if s in rules else s for s in line["new_signs"])
        signs = was if was == now else f"{was} -> {now or 'none'}"
        text = line["text"] if len(line["text"]) <= _WIDTH else line["text"][:_WIDTH] + "…"
        yield f"  line {line['line']}, {line['author']}, {signs}: {text}"
    if len(lines) > len(chosen):
        yield f"  --all lists {counted(len(lines) - len(chosen), 'more line')}."


def _account(change: dict[str, Any]) -> Iterator[str]:
    yield f"{change['change'].upper()}  account {change['account']}"
    for each in change["evidence"][:_MOST_LINES]:
        yield f"  {each['conversation']}, line {each['line']}: {each['sign']}"


def _number(value: float, sign: str = "") -> str:
    return format(value, f"{sign if value else ''},{'d' if isinstance(value, int) else '.1f'}")
