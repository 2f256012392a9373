"""A row of figures: its ratio, its target, and how it is printed and stored."""

from collections.abc import Iterable, Sequence
from math import ceil
from pathlib import Path
from statistics import median
from typing import Literal

from pydantic import BaseModel, TypeAdapter


class Series(BaseModel):
    #: One for each round.
    values: list[float] = []
    #: Shown for comparison, and never taken as the best of the others.
    aside: bool = False
    units: float = 0
    wall_seconds: float = 0
    cpu_seconds: dict[str, float] = {}

    def costs(self) -> str:
        total = sum(self.cpu_seconds.values())
        busiest = sorted(self.cpu_seconds.items(), key=lambda pair: -pair[1])
        parts = [f"{name} {self._each(spent)}" for name, spent in busiest if spent > total / 200]
        return f"wall {self._each(self.wall_seconds)}, CPU {self._each(total)}: {', '.join(parts)}"

    def _each(self, seconds: float) -> str:
        return number(1000 * seconds / self.units)


class Row(BaseModel):
    """The first series is the subject. The target is for its ratio or, with no rival, for its own value."""

    title: str
    unit: str
    #: The unit of work that costs are divided by.
    per: str
    better: Literal["higher", "lower"]
    target: float | None
    #: Whether its rivals are other products, and not Planloom at another size.
    peers: bool
    series: dict[str, Series]
    notes: list[str] = []
    conditions: str = ""

    @property
    def subject(self) -> Series:
        return next(iter(self.series.values()))

    @property
    def rival(self) -> str | None:
        others = [label for label, each in list(self.series.items())[1:] if not each.aside]
        best = max if self.better == "higher" else min
        return best(others, key=lambda label: median(self.series[label].values)) if others else None

    def ratios(self, label: str) -> list[float]:
        """Round by round, so that a slow spell of the machine falls on both sides."""
        return [a / b for a, b in zip(self.subject.values, self.series[label].values, strict=True)]

    def verdict(self) -> str:
        if self.target is None:
            return ""
        found = median(self.ratios(self.rival) if self.rival else self.subject.values)
        bound, met = ("least", found >= self.target)
        if self.better == "lower":
            bound, met = ("most", found <= self.target)
        return (
            f"at {bound} {self.target:g} {'times' if self.rival else self.unit}: {'met' if met else 'MISSED'}"
        )

    def text(self) -> str:
        lines = [f"{self.title} ({self.unit})"]
        width = max(map(len, self.series)) + 2
        for label, each in self.series.items():
            shown = f"({label})" if each.aside else label
            ratio = f"; ratio {spread(self.ratios(label))}" if self.rival and each.aside else ""
            lines.append(f"  {shown:<{width}}  {spread(each.values)}{ratio}")
            if each.units:
                lines.append(f"  {'':<{width}}    ms per {self.per}: {each.costs()}")
        lines += [f"  {note}" for note in self.notes]
        if self.rival:
            lines.append(f"  Ratio to {self.rival}: {spread(self.ratios(self.rival))}")
        if self.target is not None:
            lines.append(f"  Target of {self.verdict()}")
        return "\n".join(lines)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def spread(values: Sequence[float]) -> str:
    middle = number(median(values))
    return f"{middle} ({number(min(values))} to {number(max(values))})" if len(values) > 1 else middle


def percentile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[ceil(share * len(ordered)) - 1]


_RESULTS = TypeAdapter(dict[str, list[Row]])


def load(path: Path) -> dict[str, list[Row]]:
    return _RESULTS.validate_json(path.read_bytes())


def merge(path: Path, name: str, rows: list[Row]) -> None:
    """Replaces one benchmark's rows, and keeps the others'."""
    results = load(path) if path.exists() else {}
    path.write_bytes(_RESULTS.dump_json({**results, name: rows}, indent=1) + b"\n")
