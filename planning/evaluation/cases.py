"""The labelled cases of each task, and reading them from a file of JSON lines."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool

from planning.agents.members import Member
from planning.agents.spec import AgentSpec
from planning.checklists.items import Item
from planning.decisions.route import TeamRoute
from planning.prompts.rendering import Situation
from tenants.fields import Prose, Sentence, Slug, unique
from tenants.problems import Fault, Invalid, Malformed, Problem, TooLarge, parse, read_json

Task = Literal["route", "judge", "remit", "storyline", "verdict", "evidence", "plan"]
TASKS: tuple[Task, ...] = get_args(Task)
MAX_BYTES = 20_000_000


class Case(BaseModel):
    """Other keys, such as a source, are ignored."""

    model_config = ConfigDict(frozen=True)

    id: str | int
    text: str = Field(min_length=1)
    expected: Any

    @property
    def agent(self) -> AgentSpec:
        return AgentSpec(slug="trial", kind="guide")

    @property
    def situation(self) -> Situation:
        return Situation(agent=self.agent, request=self.text, facts={})


class TeamCase(Case):
    team: Annotated[tuple[Member, ...], Field(min_length=1, max_length=200), AfterValidator(unique("name"))]

    @property
    def agent(self) -> AgentSpec:
        return AgentSpec(slug="trial", kind="team", members=self.team)


class GuideCase(Case):
    remit: Prose = Field(min_length=1)

    @property
    def agent(self) -> AgentSpec:
        return AgentSpec(slug="trial", kind="guide", remit=self.remit)


class RouteCase(TeamCase):
    expected: TeamRoute


class JudgeCase(GuideCase):
    expected: StrictBool


class RemitCase(GuideCase):
    expected: Literal["inside", "outside"]


class StorylineCase(Case):
    #: When each applies, by slug.
    storylines: dict[Slug, Sentence] = Field(min_length=1)
    #: A slug, or "none".
    expected: str


class VerdictCase(Case):
    expected: Literal["approve", "other"]


class EvidenceCase(Case):
    checklist: tuple[Item, ...] = Field(min_length=1)
    asked: str = ""
    expected: dict[str, str]


class Shape(BaseModel):
    members: list[str] = Field(min_length=1)
    edges: list[tuple[str, str]] = []


class PlanCase(TeamCase):
    expected: Shape


KINDS: dict[Task, type[Case]] = {
    "route": RouteCase,
    "judge": JudgeCase,
    "remit": RemitCase,
    "storyline": StorylineCase,
    "verdict": VerdictCase,
    "evidence": EvidenceCase,
    "plan": PlanCase,
}


def read_cases(task: Task, path: Path) -> list[Case]:
    """Every case, or `Invalid` with each bad line. `team` names a file of members beside `path`."""

    @cache
    def team(name: str) -> object:
        content = _content(path.parent / name)
        try:
            return read_json(content)
        except Malformed as fault:
            raise Malformed(f"{name}: {fault}") from None

    cases: dict[str | int, Case] = {}
    faults = []
    if (content := _content(path)).lstrip().startswith("["):
        raise Malformed("This is one JSON list. Write each case on a line of its own, as JSON Lines.")
    for number, line in enumerate(re.split(r"\r\n?|\n", content), 1):
        if not line.strip():
            continue
        try:
            data = read_json(line)
            if isinstance(data, dict) and isinstance(data.get("team"), str):
                data["team"] = team(data["team"])
            case = parse(KINDS[task], data)
            if cases.setdefault(case.id, case) is not case:
                raise Malformed(f'An earlier case has the id "{case.id}".')
        except Problem as problem:
            faults.append(Fault("bad_case", f"line {number}", " ".join(str(problem).splitlines()[:3])))
    if faults or not cases:
        raise Invalid(faults[:10] or [Fault("bad_case", "", "The file has no cases.")])
    return list(cases.values())


def _content(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise TooLarge(f"{path} is over {MAX_BYTES:,} bytes. Split it.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise Malformed(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise Malformed(f"{path} is not UTF-8 text.") from None
