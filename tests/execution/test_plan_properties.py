"""Whatever happens to a team's plan, in whatever order, it ends, and within its limits."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from execution.conversations import commands as talk
from execution.core.machine import Head
from execution.core.vocabulary import Release, Ring
from execution.plans import commands as c
from execution.plans.approvals import open_requests
from execution.plans.events import ToolRequested
from execution.plans.machine import PLAN
from execution.plans.reply import reply
from planning.agents.budget import worst_case
from planning.agents.settings import Settings
from planning.decisions.route import Routing
from planning.graph.validator import validate
from tenants.problems import Fault
from tests.support.scenario import plan_of, team
from tests.support.team import draft, step
from tests.support.world import CHAT, World

SPENDING = {"routing_started", "draft_started", "condition_asked", "step_started", "composition_started"}
REJECTION = c.RejectDraft((Fault("cycle", "steps", "A cycle."),), "", True, True)


@st.composite
def graphs(draw):
    steps = []
    for number in range(draw(st.integers(1, 5))):
        needs = draw(st.sets(st.sampled_from([each["id"] for each in steps]))) if steps else ()
        member = draw(st.sampled_from(["service", "order", "writer", "gated"]))
        questions = dict.fromkeys(draw(st.sets(st.sampled_from(["when", "until"]))), "Is it so?")
        steps.append(step(f"s{number}", *sorted(needs), member=member) | questions)
    return draw(st.permutations(steps))


costs = {
    "retries": st.integers(0, 2),
    "draft_retries": st.integers(0, 2),
    "replans": st.integers(0, 1),
    "max_passes": st.integers(1, 3),
    "composition_prompt": st.sampled_from(["", "Sum up."]),
}
configurations = st.fixed_dictionaries(
    {
        **costs,
        "max_steps": st.just(5),
        "max_parallel": st.integers(1, 4),
        "max_runs": st.sampled_from([1, 2, 4, 8, 40, 1000]),
        "approval_deadline": st.sampled_from([None, 60]),
        "when_unattended": st.sampled_from(["wait", "skip", "fail"]),
    }
)


def results_of(work, plan, graph):
    """The first is the one that makes progress."""
    match work:
        case c.Draft():
            return [c.AcceptDraft(graph), REJECTION]
        case c.RunStep(id):
            results = [c.FinishStep(id, f"{id} done")] * 2 + [
                c.FailStep(id, cause, "No") for cause in ("error", "outcome_unknown")
            ]
            if plan.runs[id].step.member == "writer" and work.tool_rounds < 2:
                call = {"step": id, "url": "", "tool": "act", "arguments": {}, "repeatable": False}
                results += [c.RequestTool(ToolRequested(**call, approver=each)) for each in (None, "staff")]
            return results
        case c.CallTool(id):
            return [
                c.FinishTool(id, "Acted"),
                *(c.FailStep(id, cause, "No") for cause in ("error", "outcome_unknown")),
            ]
        case c.PrepareApproval(id):
            return [c.AskApproval(id, {})]
        case c.AskCondition(id):
            return [
                c.AnswerCondition(id, True),
                c.AnswerCondition(id, False),
                c.FailStep(id, "error", "No", False),
            ]
        case c.BackOff(id):
            return [c.RetryStep(id)]
        case c.Compose():
            return [c.EndComposition("All"), c.EndComposition(None, "No")]
        case c.StopWriting():
            return [c.KeepText(""), c.KeepText("Some")]


def live(condition=lambda plan: True):
    return precondition(lambda self: not self.plan.state.ended and condition(self.plan))


class PlanRun(RuleBasedStateMachine):
    plan = None

    @initialize(steps=graphs(), configuration=configurations, drafted=st.booleans(), unattended=st.booleans())
    def start(self, steps, configuration, drafted, unattended):
        self.plan = plan_of(*(() if drafted else steps), unattended=unattended, **configuration).claimed()
        self.graph = validate(draft(*steps), self.plan.state.brief.agent)

    @rule(random=st.randoms(use_true_random=False), count=st.integers(1, 4))
    def results_arrive(self, random, count):
        for _ in range(count):
            if self.plan.head.due:
                self.plan.claimed()
            if self.plan.work:
                self.plan.driven(
                    random.choice(results_of(random.choice(self.plan.work), self.plan.state, self.graph))
                )

    @live(lambda plan: open_requests(plan.state))
    @rule(granted=st.booleans())
    def someone_answers(self, granted):
        self.plan.when(c.AnswerApproval(max(open_requests(self.plan.state)), granted))

    @live(lambda plan: open_requests(plan.state))
    @rule()
    def an_hour_passes(self):
        self.plan.when(Ring(at=datetime.now(UTC) + timedelta(hours=1)))

    @live(lambda plan: plan.head.lease.holder)
    @rule(orderly=st.booleans())
    def the_worker_goes(self, orderly):
        self.plan.driven(Release()) if orderly else self.plan.claimed(f"w{len(self.plan.log)}")

    @live(lambda plan: len(plan.log) > 12)
    @rule()
    def the_user_cancels(self):
        self.plan.when(c.Cancel())

    @invariant()
    def steps_run_only_when_they_may_and_someone_can_always_move(self):
        state = self.plan.state
        busy = [run for run in state.runs.values() if run.status in ("running", "calling")]
        assert len(busy) <= state.settings.max_parallel
        assert all(
            state.runs[need].over and not state.runs[need].lost for run in busy for need in run.step.needs
        )
        assert state.ended or self.plan.head.due or self.plan.work or open_requests(state)
        assert bool(self.plan.head.lease.holder) == bool(self.plan.work)

    def teardown(self):
        if (plan := self.plan) is None:
            return
        for _ in range(300):
            if plan.state.ended:
                break
            if plan.head.due:
                plan.claimed()
            elif plan.work:
                plan.driven(results_of(plan.work[0], plan.state, self.graph)[0])
            else:
                plan.when(c.AnswerApproval(min(open_requests(plan.state)), True))
        assert plan.state.ended
        assert all(run.over for run in plan.state.runs.values())
        assert reply(plan.state).strip()
        limits = plan.state.settings
        assert sum(event.type in SPENDING for event in plan.log) <= min(
            limits.max_runs, worst_case(limits).total
        )
        self.check_what_was_sent()
        stored = [
            PLAN.event_types[event.type].model_validate_json(event.model_dump_json()) for event in plan.log
        ]
        assert Head(PLAN, "stream").after(stored) == plan.head

    def check_what_was_sent(self):
        members, grants, closed = {each.id: each.member for each in self.graph.steps}, Counter(), set()
        for event in self.plan.log:
            if event.type in ("step_started", "tool_started"):
                assert event.step not in closed
                assert members[event.step] != "gated" or grants[event.step] > 0
            elif event.type == "approval_answered":
                grants[event.step] += event.outcome == "granted"
                closed |= {event.step} if event.outcome != "granted" else set()
            elif event.type == "pass_ended":
                grants[event.step] = 0
            elif event.type == "step_failed" and event.cause == "outcome_unknown":
                closed.add(event.step)


TestPlanRun = PlanRun.TestCase
TestPlanRun.settings = settings(max_examples=300, stateful_step_count=25)


def test_the_defaults_fit_under_the_limit():
    assert worst_case(Settings(composition_prompt="Sum up.")).total <= Settings().max_runs


@given(st.fixed_dictionaries({**costs, "max_steps": st.integers(2, 4)}))
def test_the_worst_case_can_be_reached(configuration):
    agent = team(**configuration, max_runs=1000)
    limits, world = agent.settings, World(agent)
    steps = [step(f"s{number}") | {"when": "So?", "until": "So?"} for number in range(limits.max_steps)]
    graph = validate(draft(*steps), agent)
    world.tell(CHAT, talk.PostMessage("Go"))
    while pending := world.work():
        stream, work = pending[0]
        state = world.heads[stream].state
        match work:
            case talk.RouteTurn(turn, 1):
                result = talk.FailRouting(turn, "Down", "Sorry", worth_retrying=True)
            case talk.RouteTurn(turn):
                result = world.plan("plan", answers=(turn, Routing(route="plan")))
            case c.Draft("planning"):
                result = REJECTION
            case c.AskCondition(id):
                result = c.AnswerCondition(id, not state.runs[id].judging)
            case c.RunStep(id):
                run = state.runs[id]
                last_pass = len(run.passes) + 1 == limits.max_passes
                fails = run.failures < limits.retries or (last_pass and state.replans < limits.replans)
                result = c.FailStep(id, "error", "No") if fails else c.FinishStep(id, "Done")
            case _:
                result = results_of(work, state, graph)[0]
        world.report(stream, work, result)
    assert sum(event.type in SPENDING for _, event in world.log) == worst_case(limits).total
