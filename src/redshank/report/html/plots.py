"""The geometry of small line and bar plots, which `assets/evaluation.html` draws as SVG."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

Point = tuple[float, float]
_TAIL = 0.95
_BINS = 20
_TICKS = 5


@dataclass(frozen=True)
class Axis:
    """A plot's axis, from 0 to `top`, with a tick at each `step`."""

    title: str
    top: float = 1.0
    step: float = 0.2
    suffix: str = ""

    @classmethod
    def covering(cls, title: str, highest: float, least_step: float = 0) -> "Axis":
        step = max(_round_step(highest / _TICKS), least_step)
        return cls(title, step * math.ceil(round(highest / step, 6)), step)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = (number * self.step for number in range(round(self.top / self.step) + 1))
        return [(value, f"{value:,g}{self.suffix}") for value in values]


@dataclass(frozen=True)
class Plot:
    """One plot. `bars` are (from, to, height), `mark` is an x with its name, and `dot` a point.

    Unless it `is_joined`, its `lines` are drawn as points alone, with nothing claimed between them.
    """

    title: str
    caption: str
    x: Axis
    y: Axis
    lines: Mapping[str, Sequence[Point]] = field(default_factory=dict)
    bars: Sequence[tuple[float, float, float]] = ()
    mark: tuple[float, str] | None = None
    dot: Point | None = None
    is_joined: bool = True

    width, height = 480, 290
    left, right, top, bottom = 52, 460, 22, 246

    def across(self, value: float) -> float:
        return round(self.left + (self.right - self.left) * value / self.x.top, 1)

    def down(self, value: float) -> float:
        return round(self.bottom - (self.bottom - self.top) * value / self.y.top, 1)

    def path(self, points: Sequence[Point]) -> str:
        return " ".join(f"{self.across(x)},{self.down(y)}" for x, y in points)


def histogram(values: Sequence[int]) -> tuple[list[tuple[float, float, float]], int]:
    """Bars for whole numbers from 1, and how many lie far past them and would squash the rest."""
    ordered = sorted(values)
    reach = min(ordered[-1], 2 * ordered[int(_TAIL * (len(ordered) - 1))])
    width = max(_round_step(reach / _BINS), 1)
    bins = Counter(math.ceil(value / width) for value in ordered)
    shown = {end: count for end, count in bins.items() if end <= math.ceil(reach / width)}
    bars = [((end - 1) * width, end * width, float(count)) for end, count in shown.items()]
    return bars, len(ordered) - sum(shown.values())


def steps(points: Sequence[Point]) -> list[Point]:
    """Join points as stairs, since a slope would promise what no threshold gives."""
    starts = chain([0.0], (x for x, _ in points))
    return [
        end for start, (x, y) in zip(starts, points, strict=False) for end in ((start, y), (x, y))
    ]


def _round_step(least: float) -> float:
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= least * (1 - 1e-9))
