"""A plan's state, and how each event changes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from execution.notebooks.review import Review
from execution.plans import events as e
from execution.plans.shapes import ENDED, Stage
from execution.walks.walk import Walk
from planning.agents.spec import Settings
from planning.graph.steps import Step, ancestors

OVER = frozenset({"done", "failed", "skipped"})
UNDER_WAY = frozenset({"checking", "running", "resting"})
NOT_WALKED = Walk()
NOT_REVIEWED = Review()


class Run(NamedTuple):
    """How far one step has come."""

    step: Step
    repeatable: bool
    #: `checking` asks its condition, `resting` waits to retry, and `open` is a guided step with its user.
    status: Literal["pending", "checking", "running", "resting", "open", "done", "failed", "skipped"] = (
        "pending"
    )
    attempts: int = 0
    failures: int = 0
    output: str | None = None
    cut_off: bool = False
    cause: e.FailureCause | e.SkipCause | None = None
    error: str | None = None
    retry_in: float = 0
    cleared: bool = False

    @property
    def over(self) -> bool:
        return self.status in OVER

    @property
    def under_way(self) -> bool:
        return self.status in UNDER_WAY

    @property
    def lost(self) -> bool:
        """It should have been done, and was not."""
        return self.status in ("failed", "skipped") and self.cause != "condition"

    @property
    def awaits_answer(self) -> bool:
        return isinstance(self.step.when, str) and not self.cleared


@dataclass(frozen=True, slots=True)
class Plan:
    brief: e.Brief
    runs_left: int
    kind: e.Kind
    walk: Walk = NOT_WALKED
    review: Review = NOT_REVIEWED
    stage: Stage = "drafting"
    reason: e.Ending | None = None
    title: str = ""
    runs: Mapping[str, Run] = field(default_factory=dict)
    #: The model that drafts next, if any is left to try.
    planner: e.Planner | None = "planning"
    rejections: tuple[e.DraftRejected, ...] = ()
    #: Whether a draft or the composition is being written.
    calling: bool = False
    drafted: bool = False
    composition: e.CompositionEnded | None = None
    stopping: Literal["plan", "turn"] | None = None
    kept_text: str | None = None

    @property
    def settings(self) -> Settings:
        return self.brief.agent.settings

    @property
    def guided(self) -> bool:
        return self.kind == "guided"

    @property
    def ended(self) -> bool:
        return self.stage in ENDED

    @property
    def direct(self) -> bool:
        """A direct answer, or direct work in a notebook, runs as a plan that clients are not shown."""
        return self.brief.route not in ("plan", "guided", "notebook")

    def outputs(self) -> list[tuple[Step, str]]:
        return [(run.step, run.output) for run in self.runs.values() if run.output is not None]

    def inputs(self, step: Step) -> list[tuple[Step, str]]:
        """A walk's steps run one after another, so there a step is given all that led up to it."""
        needs = ancestors(step, (run.step for run in self.runs.values())) if self.guided else step.needs
        return [
            (run.step, run.output) for id, run in self.runs.items() if id in needs and run.output is not None
        ]


def create(opened: e.PlanOpened) -> Plan:
    return Plan(brief=opened, runs_left=opened.runs, kind=opened.kind)


def evolve(plan: Plan, event: e.PlanEvent) -> Plan:
    match event:
        case e.StepStarted():
            run = plan.runs[event.step]
            return with_run(
                plan, run._replace(status="running", attempts=run.attempts + 1), spent=run.step.kind != "cell"
            )
        case e.StepSucceeded(output=output, cut_off=cut_off):
            done = plan.runs[event.step]._replace(
                status="done", output=output, cut_off=cut_off, cause=None, error=None
            )
            return with_run(plan, done)
        case e.StepFailed():
            run = plan.runs[event.step]
            failed = run._replace(
                status="failed" if event.retry_in is None else "resting",
                failures=run.failures + 1,
                output=None,
                cause=event.cause,
                error=event.error,
                retry_in=event.retry_in or 0,
            )
            return with_run(plan, failed)
        case e.StepRequeued():
            return with_run(plan, plan.runs[event.step]._replace(status="pending", cause=None))
        case e.StepSkipped():
            return with_run(
                plan, plan.runs[event.step]._replace(status="skipped", cause=event.cause, output=None)
            )
        case e.ConditionAsked():
            return with_run(plan, plan.runs[event.step]._replace(status="checking"), spent=1)
        case e.ConditionAnswered():
            return with_run(
                plan, plan.runs[event.step]._replace(status="pending", cleared=True, failures=0, cause=None)
            )
        case e.StageChanged():
            return replace(plan, stage=event.stage, reason=event.reason, calling=False)
        case e.DraftStarted() | e.CompositionStarted():
            return replace(plan, calling=True, runs_left=plan.runs_left - 1)
        case e.DraftRejected():
            return replace(plan, calling=False, planner=event.next, rejections=(*plan.rejections, event))
        case e.PlanValidated(graph=graph):
            unsafe = {member.name for member in plan.brief.agent.members if not member.repeatable}
            runs = {
                step.id: Run(step, step.kind != "agent" or step.member not in unsafe) for step in graph.steps
            }
            return replace(plan, title=graph.title, runs=runs, drafted=plan.calling)
        case e.CompositionEnded():
            return replace(plan, calling=False, composition=event)
        case e.CallInterrupted():
            return replace(plan, calling=False)
        case e.CancelRequested():
            return replace(plan, stopping=event.scope)
        case e.TextKept():
            return replace(plan, kept_text=event.text)
        case e.PlanOpened():
            raise ValueError("A plan is opened only once.")


def with_run(plan: Plan, run: Run, *, spent: int = 0) -> Plan:
    return replace(plan, runs={**plan.runs, run.step.id: run}, runs_left=plan.runs_left - spent)
