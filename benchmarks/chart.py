"""Draws the rows that have peers from a file of results, and prints every row as Markdown."""

import argparse
from pathlib import Path
from statistics import median

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.harness.figures import Row, load, spread

AHEAD, BEHIND, INK = "#3d56c9", "#c2571a", "#30343f"


def advantages(row: Row) -> list[float]:
    """Above 1, Planloom is the better."""
    ratios = row.ratios(str(row.rival))
    return ratios if row.better == "higher" else [1 / ratio for ratio in ratios]


def draw(rows: list[Row], path: Path) -> None:
    figure = Figure(figsize=(9, 1.3 + 0.55 * len(rows)), layout="constrained")
    axes = figure.subplots()
    widest = 1.0
    for place, row in enumerate(rows):
        each, target = advantages(row), row.target or 1
        middle, target = median(each), target if row.better == "higher" else 1 / target
        axes.barh(place, middle, height=0.55, color=AHEAD if middle >= 1 else BEHIND)
        axes.plot(
            [min(each), max(each)], [place, place], color=INK, label=None if place else "Range of rounds"
        )
        axes.plot(target, place, "D", color=INK, markerfacecolor="white", label=None if place else "Target")
        axes.text(
            1.01, place, f"{middle:.2f}", va="center", weight="bold", transform=axes.get_yaxis_transform()
        )
        widest = max(widest, target, *each)
    axes.axvline(1, color=INK, linewidth=0.8, linestyle=":")
    axes.set_yticks(range(len(rows)), [f"{row.title}\nagainst {row.rival}" for row in rows], fontsize=9)
    axes.set(xlim=(0, widest * 1.04), xlabel="Times better than the best peer; below 1, the peer wins")
    axes.invert_yaxis()
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    # The same results give the same file.
    with rc_context({"svg.hashsalt": "planloom"}):
        figure.savefig(path, dpi=130, metadata={"Date": None} if path.suffix == ".svg" else None)


def table(rows: list[Row]) -> str:
    lines = ["| Work | Planloom | Against | Ratio | Target |", "|---|---|---|---|---|"]
    for row in rows:
        subject, rival = next(iter(row.series)), row.rival
        cells = [
            row.title if subject == "Planloom" else f"{row.title}: {subject}",
            f"{spread(row.subject.values)} {row.unit}",
            f"{rival}: {spread(row.series[rival].values)}" if rival else "",
            spread(row.ratios(rival)) if rival else "",
            row.verdict(),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chart", description=__doc__)
    parser.add_argument("results", type=Path, help="the file that --json wrote")
    parser.add_argument("chart", type=Path, help="a .png or .svg to write")
    options = parser.parse_args()
    try:
        rows = [row for each in load(options.results).values() for row in each]
        if not (contested := [row for row in rows if row.peers]):
            parser.error(f"{options.results} has no row with a peer. Run the engine benchmark, for one.")
        draw(contested, options.chart)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(table(rows), "", *sorted({f"Measured {row.conditions}" for row in rows}), sep="\n")


if __name__ == "__main__":
    main()
