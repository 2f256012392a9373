"""A team's plan that waits in review: a notebook plan's verdicts, and then a team plan's run."""

from collections.abc import Sequence

from execution.core.vocabulary import Event
from execution.notebooks import commands as c
from execution.notebooks import rules as review
from execution.notebooks import schedule as review_schedule
from execution.notebooks.events import DocumentWritten
from execution.plans import commands as shared
from execution.plans import rules, schedule
from execution.plans.events import PlanValidated, StageChanged, StepSkipped
from execution.plans.schedule import outstanding as outstanding
from execution.plans.state import Plan
from tenants.problems import Fault, Invalid


def decide(plan: Plan, command: c.NotebookCommand | shared.PlanCommand) -> Sequence[Event]:
    match command:
        case shared.AcceptDraft() if plan.brief.unattended and plan.settings.when_unattended != "wait":
            return [
                PlanValidated(graph=command.graph),
                *(StepSkipped(step=step.id, cause="unattended") for step in command.graph.steps),
                StageChanged(stage="cancelled", reason="unattended"),
            ]
        case shared.AcceptDraft():
            return review.decide(plan, c.AcceptDocument(command.graph, DocumentWritten()))
        case c.GiveVerdict(verdict="build_only"):
            raise Invalid([Fault("bad_shape", "verdict", "A team's plan has no cells to build.")])
        case c.GiveVerdict(verdict="execute"):
            # The run is the rest of the turn that drafted it, and gets no budget of its own.
            given = review.decide(plan, command)[0].model_copy(update={"runs": plan.runs_left})
            return [given, StageChanged(stage="running")]
        case c.GiveVerdict() | c.SetNote() | c.ResumeBuild():
            return review.decide(plan, command)
        case _:
            return rules.decide(plan, command)  # type: ignore[arg-type]


def settle(plan: Plan) -> Sequence[Event]:
    if plan.stage == "running" or plan.stopping or not plan.review.revision:
        return schedule.settle(plan)
    return review_schedule.settle(plan)


def begin(plan: Plan) -> Sequence[Event]:
    return [] if plan.stage == "review" else schedule.begin(plan)
