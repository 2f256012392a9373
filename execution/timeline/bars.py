"""A plan's drafting, steps and final answer as bars in time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from execution.core.vocabulary import Event
from execution.plans import events as e
from execution.plans.shapes import ENDED
from execution.timeline.lines import Logged
from execution.timeline.tellings import duration
from execution.walks.events import StepEntered, StepsReopened

Doing = Literal["working", "waiting", "failed"]

# No step's id is empty or holds a line break.
DRAFTING, REVIEW, COMPOSING = "\nDrafting", "\nIn review", "\nFinal answer"


class Bar(NamedTuple):
    doing: Doing
    #: In per cent of the chart's width.
    start: float
    width: float
    text: str


@dataclass
class Lane:
    title: str
    spans: list[tuple[Doing, datetime, datetime]] = field(default_factory=list)
    open: tuple[Doing, datetime] | None = None
    bars: list[Bar] = field(default_factory=list)

    def begin(self, doing: Doing, at: datetime) -> None:
        self.end(at)
        self.open = (doing, at)

    def end(self, at: datetime, *, failed: bool = False) -> None:
        if self.open:
            self.spans.append(("failed" if failed else self.open[0], self.open[1], max(at, self.open[1])))
        self.open = None

    @property
    def took(self) -> str:
        seconds = sum((end - start).total_seconds() for _, start, end in self.spans)
        return duration(seconds) if self.spans else "not run"


class Chart(NamedTuple):
    lanes: list[Lane]
    length: str


def chart_of(events: Sequence[Logged], *, now: datetime) -> Chart:
    lanes: dict[str, Lane] = {}
    for each in events:
        if each.event:
            _follow(lanes, each.event, each.at)
    for lane in lanes.values():
        lane.end(now)
    began = events[0].at
    whole = (
        max((end for lane in lanes.values() for *_, end in lane.spans), default=began) - began
    ).total_seconds()
    for lane in lanes.values():
        for doing, start, end in lane.spans:
            after, seconds = max((start - began).total_seconds(), 0), (end - start).total_seconds()
            text = f"{doing.capitalize()}: {duration(seconds)}, starting at {duration(after)}"
            left, width = (round(100 * part / (whole or 1), 2) for part in (after, seconds))
            lane.bars.append(Bar(doing, left, width, text))
    return Chart(list(lanes.values()), duration(whole))


def _follow(lanes: dict[str, Lane], event: Event, at: datetime) -> None:
    def lane(key: str) -> Lane:
        return lanes.setdefault(key, Lane(key.strip()))

    match event:
        case e.DraftStarted():
            lane(DRAFTING).begin("working", at)
        case e.DraftRejected():
            lane(DRAFTING).end(at, failed=True)
        case e.PlanValidated():
            _end(lanes, [DRAFTING], at)
            for step in event.graph.steps:
                lane(step.id).title = step.title
        case e.StepStarted() | e.ConditionAsked() | e.ToolStarted():
            lane(event.step).begin("working", at)
        case e.ApprovalRequested() | StepEntered():
            lane(event.step).begin("waiting", at)
        case e.StepFailed():
            lane(event.step).end(at, failed=True)
        case (
            e.StepSucceeded()
            | e.StepSkipped()
            | e.StepRequeued()
            | e.ApprovalAnswered()
            | e.PassEnded()
            | e.ConditionAnswered()
        ):
            lane(event.step).end(at)
        case StepsReopened():
            _end(lanes, event.steps, at)
        case e.CompositionStarted():
            lane(COMPOSING).begin("working", at)
        case e.CompositionEnded():
            lane(COMPOSING).end(at, failed=event.text is None)
        case e.CallInterrupted():
            _end(lanes, [DRAFTING, COMPOSING], at)
        case e.StageChanged(stage="review"):
            lane(REVIEW).begin("waiting", at)
        case e.StageChanged():
            _end(lanes, list(lanes) if event.stage in ENDED else [REVIEW], at)
        case _:
            pass


def _end(lanes: dict[str, Lane], keys: Sequence[str], at: datetime) -> None:
    for key in keys:
        if key in lanes:
            lanes[key].end(at)
