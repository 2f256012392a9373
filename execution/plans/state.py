"""A plan's state, and how each event changes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from execution.plans import events as e
from execution.plans.shapes import ENDED, Stage
from execution.reviews.state import Review
from execution.walks.walk import Walk
from planning.agents.members import Audience, Member
from planning.agents.settings import Settings
from planning.graph.steps import Step, ancestors

OVER = frozenset({"done", "failed", "skipped"})
UNDER_WAY = frozenset({"checking", "asking", "running", "calling", "resting"})
#: `checking` asks a condition, `asking` prepares an approval and `waiting` awaits it, `calling` is in a tool,
#: `resting` waits to retry, and `open` is a guided step with its user.
RunStatus = Literal[
    "pending",
    "checking",
    "asking",
    "waiting",
    "running",
    "calling",
    "resting",
    "open",
    "done",
    "failed",
    "skipped",
]
NOT_WALKED = Walk()
NOT_REVIEWED = Review()


class Run(NamedTuple):
    """How far one step has come."""

    step: Step
    repeatable: bool
    approver: Audience | None = None
    status: RunStatus = "pending"
    attempts: int = 0
    failures: int = 0
    output: str | None = None
    cut_off: bool = False
    cause: e.FailureCause | e.SkipCause | None = None
    error: str | None = None
    retry_in: float = 0
    cleared: bool = False
    #: The latest request, and whether its member's is granted.
    approval: e.ApprovalRequested | None = None
    approved: bool = False
    #: The tool call to be made, with no `approver` once it is approved, and those made in this pass.
    call: e.ToolRequested | None = None
    results: tuple[tuple[e.ToolRequested, str], ...] = ()
    #: The outputs of its passes so far, and whether the last is still to be judged.
    passes: tuple[str, ...] = ()
    judging: bool = False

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
        return self.judging or (isinstance(self.step.when, str) and not self.cleared)

    @property
    def awaits_approval(self) -> Audience | None:
        return self.call.approver if self.call else None if self.approved else self.approver

    @property
    def unrepeatable(self) -> bool:
        """A call is under way that may act, and must not be made again."""
        if self.status == "calling":
            return self.call is not None and not self.call.repeatable
        return self.status == "running" and not self.repeatable


@dataclass(frozen=True)
class Plan:
    brief: e.Brief
    runs_left: int
    kind: e.Kind
    #: Whose rules it follows.
    mode: e.Kind | Literal["reviewed"]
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
    replans: int = 0
    approvals: int = 0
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
    return Plan(
        brief=opened,
        runs_left=opened.runs,
        kind=opened.kind,
        mode="reviewed" if opened.reviewed else opened.kind,
    )


def evolve(plan: Plan, event: e.PlanEvent) -> Plan:
    match event:
        case e.StepStarted():
            run = plan.runs[event.step]
            return with_run(
                plan, run._replace(status="running", attempts=run.attempts + 1), spent=run.step.kind != "cell"
            )
        case e.StepSucceeded(output=output, cut_off=cut_off):
            done = plan.runs[event.step]._replace(
                status="done", output=output, cut_off=cut_off, cause=event.cause, error=None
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
            return _step(plan, event.step, status="pending", cleared=True, judging=False)
        case e.PassEnded():
            passes = (*plan.runs[event.step].passes, event.output)
            return _step(
                plan, event.step, status="pending", passes=passes, judging=True, approved=False, results=()
            )
        case e.ApprovalNeeded():
            return _step(plan, event.step, status="asking")
        case e.ApprovalRequested():
            return _step(replace(plan, approvals=event.number), event.step, status="waiting", approval=event)
        case e.ApprovalAnswered():
            call = plan.runs[event.step].call
            cleared = call and call.model_copy(update={"approver": None})
            return (
                _step(plan, event.step, status="pending", approved=True, call=cleared)
                if event.outcome == "granted"
                else plan
            )
        case e.ToolRequested():
            return _step(plan, event.step, status="pending", call=event)
        case e.ToolStarted():
            return _step(plan, event.step, status="calling")
        case e.ToolReturned():
            run = plan.runs[event.step]
            return _step(
                plan, event.step, status="running", call=None, results=(*run.results, (run.call, event.text))
            )
        case e.Replanning():
            return replace(plan, replans=plan.replans + 1, planner="planning", rejections=())
        case e.ReplanAbandoned():
            return replace(plan, replans=plan.settings.replans)
        case e.StageChanged():
            return replace(plan, stage=event.stage, reason=event.reason, calling=False)
        case e.DraftStarted() | e.CompositionStarted():
            return replace(plan, calling=True, runs_left=plan.runs_left - 1)
        case e.DraftRejected():
            return replace(plan, calling=False, planner=event.next, rejections=(*plan.rejections, event))
        case e.PlanValidated(graph=graph):
            members = {member.name: member for member in plan.brief.agent.members}
            kept = {id: run for id, run in plan.runs.items() if run.status == "done" and plan.replans}
            runs = {step.id: kept.get(step.id) or _new_run(step, members) for step in graph.steps}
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


def _new_run(step: Step, members: Mapping[str, Member]) -> Run:
    member = members.get(step.member) if step.kind == "agent" else None
    return Run(step, member.repeatable, member.approval) if member else Run(step, repeatable=True)


def _step(plan: Plan, id: str, **changes: Any) -> Plan:
    return with_run(plan, plan.runs[id]._replace(**changes))


def with_run(plan: Plan, run: Run, *, spent: int = 0) -> Plan:
    # Every step passes here twice, and `replace` would cost six times as much.
    changed = object.__new__(Plan)
    vars(changed).update(vars(plan), runs={**plan.runs, run.step.id: run}, runs_left=plan.runs_left - spent)
    return changed
