"""Turns a task's predictions into its scores, and picks its worst mistakes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from pydantic import BaseModel, computed_field

from planning.checklists.spelling import words
from planning.evaluation.cases import Case, Task

MISTAKES_SHOWN = 8
#: "on the 3rd of May" shows "3rd of May". A whole sentence does not.
SPARE_WORDS = 2


@dataclass(frozen=True)
class Result:
    case: Case
    #: In the shape of `expected`, or None if the model gave nothing usable.
    predicted: Any
    seconds: float
    asked_model: bool = True
    #: Why a call failed, if one did.
    fault: str = ""

    @property
    def expected(self) -> Any:
        return self.case.model_dump(mode="json", include={"expected"})["expected"]


class Score(BaseModel):
    name: str
    #: From 0 to 1.
    value: float
    #: How many cases or items it is over.
    of: int
    target: float | None = None
    at_most: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        return self.value <= self.target if self.at_most else self.value >= self.target


class Mistake(BaseModel):
    id: str | int
    text: str
    expected: Any
    predicted: Any


class Report(BaseModel):
    task: Task
    cases: int
    #: The cases in which the model gave nothing usable, and the last error among them.
    unusable: int
    fault: str
    scores: list[Score]
    #: Over the cases that needed the model.
    median_seconds: float | None
    mistakes: list[Mistake]


def report(task: Task, results: Sequence[Result]) -> Report:
    seconds = [each.seconds for each in results if each.asked_model]
    wrong = sorted((each for each in results if _harm(task, each)), key=lambda each: -_harm(task, each))
    return Report(
        task=task,
        cases=len(results),
        unusable=sum(each.predicted is None for each in results),
        fault=next((each.fault for each in reversed(results) if each.fault), ""),
        scores=[score for score in _scores(task, results) if score.of],
        median_seconds=round(median(seconds), 3) if seconds else None,
        mistakes=[
            Mistake(id=each.case.id, text=each.case.text, expected=each.expected, predicted=each.predicted)
            for each in wrong[:MISTAKES_SHOWN]
        ],
    )


def _mean(name: str, values: Iterable[float], target: float | None = None, *, at_most: bool = False) -> Score:
    all = list(values)
    return Score(name=name, value=sum(all) / (len(all) or 1), of=len(all), target=target, at_most=at_most)


def _scores(task: Task, results: Sequence[Result]) -> Iterator[Score]:
    def said(word: object, when: Callable[[Any], bool]) -> Iterator[bool]:
        return (each.predicted == word for each in results if when(each.expected))

    right = (each.predicted == each.expected for each in results)
    match task:
        case "route":
            yield _mean("Route accuracy", right, 0.9)
        case "judge":
            yield _mean("Deserved offers made", said(True, bool), 0.85)
            yield _mean("Undeserved offers made", said(True, lambda due: not due), 0.02, at_most=True)
        case "remit":
            yield _mean("Refused inside the remit", said("outside", "inside".__eq__), 0.01, at_most=True)
            yield _mean("Refused outside the remit", said("outside", "outside".__eq__))
        case "storyline":
            yield _mean("Storyline accuracy", right)
        case "verdict":
            yield _mean("Bare approvals recognised", said("approve", "approve".__eq__), 0.9)
            yield _mean("Anything else taken as approval", said("approve", "other".__eq__), 0, at_most=True)
        case "evidence":
            yield _mean("Evidence precision", (hit for each in results for hit in _ticks(each)), 0.95)
            yield _mean("Evidence recall", (hit for each in results for hit in _found(each)), 0.85)
        case "plan":
            yield _mean("Valid drafts", (each.predicted is not None for each in results), 0.98)
            yield _mean("F1 of the members", (_f1(each, "members") for each in results), 0.6)
            yield _mean("F1 of the edges", (_f1(each, "edges") for each in results if each.expected["edges"]))


def _harm(task: Task, result: Result) -> float:
    """0 if it is right. Acting on what nobody said ranks above missing something."""
    if task == "plan":
        return 1 - _f1(result, "members")
    if task == "evidence":
        return 2 * _ticks(result).count(False) + _found(result).count(False)
    if result.predicted == result.expected:
        return 0
    harmless = result.predicted in (None, False, "other", "inside", "none", "plan")
    return 1 if harmless else 2


def _ticks(result: Result) -> list[bool]:
    return [_shows(said, result.expected.get(id)) for id, said in (result.predicted or {}).items()]


def _found(result: Result) -> list[bool]:
    return [_shows((result.predicted or {}).get(id), due) for id, due in result.expected.items()]


def _shows(predicted: str | None, expected: str | None) -> bool:
    """The same words, give or take a few at the ends."""
    shorter, longer = sorted((words(predicted or ""), words(expected or "")), key=len)
    within = f" {' '.join(shorter)} " in f" {' '.join(longer)} "
    return bool(shorter) and within and len(longer) - len(shorter) <= SPARE_WORDS


def _f1(result: Result, key: str) -> float:
    predicted, expected = (
        {str(each) for each in (side or {}).get(key, ())} for side in (result.predicted, result.expected)
    )
    return 2 * len(predicted & expected) / (len(predicted) + len(expected))
