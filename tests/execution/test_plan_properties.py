"""Whatever happens to a plan, in whatever order, these hold."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from execution.core.machine import Head
from execution.core.vocabulary import Release
from execution.plans import commands as c
from execution.plans.machine import PLAN
from execution.plans.reply import reply
from planning.graph.validator import validate
from tenants.problems import Fault
from tests.support.scenario import plan_of
from tests.support.team import draft, step

SPENDING = {"draft_started", "step_started", "composition_started"}
STAGES = ["drafting", "running", "complete", "cancelled", "failed"]


@st.composite
def graphs(draw):
    steps = []
    for number in range(draw(st.integers(1, 7))):
        needs = draw(st.sets(st.sampled_from([each["id"] for each in steps]))) if steps else ()
        member = draw(st.sampled_from(["service", "order", "writer"]))
        steps.append(step(f"s{number}", *sorted(needs), member=member))
    return draw(st.permutations(steps))


configurations = st.fixed_dictionaries(
    {
        "max_depth": st.just(10),
        "max_parallel": st.integers(1, 4),
        "max_runs": st.sampled_from([1, 2, 4, 8, 40]),
        "retries": st.integers(0, 2),
        "composition_prompt": st.sampled_from(["", "Sum up."]),
    }
)


def results_of(work, graph):
    match work:
        case c.Draft():
            fault = (Fault("cycle", "steps", "A cycle."),)
            return [c.AcceptDraft(graph), *(c.RejectDraft(fault, "", True, each) for each in (True, False))]
        case c.RunStep(id):
            failures = [c.FailStep(id, cause, "No") for cause in ("error", "outcome_unknown")]
            return [c.FinishStep(id, f"{id} done")] * 4 + failures
        case c.BackOff(id):
            return [c.RetryStep(id)]
        case c.Compose():
            return [c.EndComposition("All"), c.EndComposition(None, "No")]
        case c.StopWriting():
            return [c.KeepText(""), c.KeepText("Some")]


def play(data, steps, configuration):
    plan = plan_of(*(steps if data.draw(st.booleans()) else ()), **configuration)
    graph = validate(draft(*steps), plan.state.brief.agent)
    for turn in range(200):
        running = [run for run in plan.state.runs.values() if run.status == "running"]
        assert len(running) <= configuration["max_parallel"]
        assert all(plan.state.runs[need].status == "done" for run in running for need in run.step.needs)
        if plan.state.ended:
            return plan
        assert plan.head.due or (plan.head.lease.holder and plan.work), "Nobody would ever move this plan."
        mishap = data.draw(st.sampled_from([None] * 20 + ["crash", "crash", "hand over", "cancel"]))
        if mishap == "cancel":
            plan.when(c.Cancel())
        elif mishap == "crash" or plan.head.due:
            plan.claimed(f"w{turn}")
        elif mishap == "hand over":
            plan.driven(Release())
        else:
            finished = data.draw(st.lists(st.sampled_from(plan.work), min_size=1, unique=True))
            plan.driven(*(data.draw(st.sampled_from(results_of(work, graph))) for work in finished))
    raise AssertionError("The plan never ended.")


@settings(max_examples=400)
@given(st.data(), graphs(), configurations)
def test_every_run_ends_once_within_its_limits_and_replays(data, steps, configuration):
    plan = play(data, steps, configuration)
    log = plan.log

    assert all(run.over for run in plan.state.runs.values())
    assert plan.head.lease.holder is None
    assert not plan.head.due
    assert reply(plan.state).strip()
    assert sum(event.type in SPENDING for event in log) <= configuration["max_runs"]

    stages = [event.stage for event in log if event.type == "stage_changed"]
    assert stages == sorted(set(stages), key=STAGES.index)
    assert sum(stage in STAGES[2:] for stage in stages) == 1
    assert [event.type for event in log if event.type != "released"][-1] == "stage_changed"

    starts = Counter(event.step for event in log if event.type == "step_started")
    refusals = Counter(event.step for event in log if event.type == "step_failed" and event.cause == "error")
    for each in steps:
        if each["member"] == "order":
            assert starts[each["id"]] <= refusals[each["id"]] + 1

    stored = [PLAN.event_types[event.type].model_validate_json(event.model_dump_json()) for event in log]
    assert Head(PLAN, "stream").after(stored) == plan.head
