"""Writes conversations to the log through the real rules, with the caller in the place of every model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any
from uuid import uuid4

from anyio.from_thread import start_blocking_portal

from execution.conversations import commands as talk
from execution.conversations.machine import CONVERSATION
from execution.conversations.starting import answer_with
from execution.core.machine import Head, Machine
from execution.core.orders import Order
from execution.core.vocabulary import Claim, Command, RecordUsage, Report
from execution.layers import MemoryLayer
from execution.plans import commands as plans
from execution.plans.events import Route
from execution.plans.machine import PLAN
from execution.runtime import Runtime, open_runtime
from execution.walks.commands import Control, Say
from execution.walks.ticks import Tick
from planning.agents.spec import AgentSpec
from planning.decisions.judge import Scores
from planning.decisions.route import Routing
from planning.graph.steps import Graph
from planning.graph.validator import validate
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Usage
from tenants.models import ModelCall
from tenants.problems import Fault
from tenants.vocabulary import ModelRole

MEMBERS = [
    {"name": "writer", "skills": ["Writes"], "instructions": "A trade secret."},
    {"name": "refunds", "skills": ["Refunds"], "url": "http://127.0.0.1:9/", "approval": "staff"},
    {"name": "payments", "skills": ["Pays"], "url": "http://127.0.0.1:9/", "approval": "user"},
]
TEAM = AgentSpec.model_validate({"slug": "research", "kind": "team", "members": MEMBERS})
GUIDE = AgentSpec.model_validate({"slug": "desk", "kind": "guide", "remit": "Companies."})
WALK = {
    "title": "Form a company",
    "steps": [
        {"id": "who", "title": "About you", "checklist": [{"id": "name", "label": "Your name"}]},
        {
            "id": "where",
            "title": "Your address",
            "needs": ["who"],
            "checklist": [{"id": "town", "label": "Town"}],
        },
    ],
}


def chain(*titles: str, member: str = "writer") -> Graph:
    steps = [
        {"id": f"s{n}", "title": title, "member": member, "needs": [f"s{n - 1}"] if n else []}
        for n, title in enumerate(titles)
    ]
    return validate({"title": "Compare suppliers", "steps": steps}, TEAM)


@dataclass
class History:
    runtime: Runtime
    new_id: Callable[[], str] = field(default=lambda: str(uuid4()))

    def head(self, machine: Machine[Any], stream: str) -> Head[Any]:
        return self.runtime.wait_for(self.runtime.journal.head(machine, stream))

    def submit(self, machine: Machine[Any], stream: str, *commands: Command, **options: Any) -> Head[Any]:
        return self.runtime.wait_for(
            self.runtime.journal.submit(Order(machine, stream, commands, **options))
        ).head

    def report(
        self, machine: Machine[Any], stream: str, result: Command, role: ModelRole | None = None
    ) -> None:
        """Finish the stream's first piece of work, after a call to the model of this role."""
        head = self.runtime.wait_for(self.runtime.journal.head(machine, stream, fresh=False))
        head = self.submit(machine, stream, Claim("w" * 32)) if head.due else head
        commands: list[Command] = [Report(head.outstanding[0], result)]
        if role:
            usage = Usage(
                role=role,
                endpoint="frankfurt",
                model=f"{role}-model",
                region="eu",
                input_tokens=400,
                output_tokens=30,
                seconds=0.4,
                outcome="stop",
            )
            chat = head.state.brief.conversation if machine is PLAN else stream
            ModelCall.objects.create(conversation=chat, **usage.model_dump())
            commands.insert(0, RecordUsage(usage))
        self.submit(machine, stream, *commands, lease=head.lease.number)

    def start(self, agent: AgentSpec = TEAM, user: str | None = None, project: str | None = None) -> str:
        opening = talk.StartConversation(agent.slug, user, None, {}, project)
        return self.submit(CONVERSATION, self.new_id(), opening, opens=True).id

    def route(self, chat: str, text: str, routing: Routing, route: Route, **changes: Any) -> str:
        """A message and its routing. Returns the plan that is to answer it."""
        state = self.submit(CONVERSATION, chat, talk.PostMessage(text, actor="user")).state
        situation = Situation(agent=GUIDE if state.agent == GUIDE.slug else TEAM, request=text, facts={})
        start = replace(answer_with(state.turns, routing, situation, route), plan=self.new_id(), **changes)
        self.report(CONVERSATION, chat, start, "quick")
        return start.plan

    def answer(self, chat: str, text: str, reply: str = "Here you are.") -> str:
        plan = self.route(chat, text, Routing(route="single", member="writer"), "single")
        self.report(PLAN, plan, plans.FinishStep("answer", reply), "chat")
        return plan

    def draft(self, chat: str, text: str, graph: Graph, *rejected: Fault) -> str:
        plan = self.route(chat, text, Routing(route="plan"), "plan")
        for fault in rejected:
            self.report(PLAN, plan, plans.RejectDraft((fault,), "A first try", True, False), "planning")
        self.report(PLAN, plan, plans.AcceptDraft(graph), "planning")
        return plan

    def finish(self, plan: str, *steps: str) -> None:
        for step in steps:
            self.report(PLAN, plan, plans.FinishStep(step, f"The result of {step}."), "chat")

    def await_approval(self, chat: str, payload: dict[str, Any], member: str = "refunds") -> str:
        plan = self.draft(chat, "I want my money back", chain("Pay out", member=member))
        self.report(PLAN, plan, plans.AskApproval("s0", payload))
        return plan

    def judge(self, chat: str, text: str, *scores: float) -> None:
        plan = self.route(chat, text, Routing(route="answer"), "answer", judged=True)
        self.report(PLAN, plan, plans.FinishStep("answer", "That takes a few steps."), "chat")
        turn = self.head(CONVERSATION, chat).state.turns
        judged = Scores(multi_step=scores[0], wants_guidance=scores[1], in_remit=scores[2])
        self.report(CONVERSATION, chat, talk.RecordJudgement(turn, judged, text), "quick")

    def card(self, chat: str, slot: str) -> Any:
        return self.head(CONVERSATION, chat).state.cards[slot].card

    def accept(self, chat: str) -> str:
        card, plan = self.card(chat, "offer")["id"], self.new_id()
        start = talk.StartPlan(
            plan=plan, agent=GUIDE, route="guided", request="Help", graph=None, accepts=card
        )
        self.submit(CONVERSATION, chat, start)
        self.report(PLAN, plan, plans.AcceptDraft(validate(WALK, GUIDE)), "planning")
        self._speak(plan)
        return plan

    def storyline(self, chat: str, text: str = "I would like to register") -> str:
        graph = validate(WALK, GUIDE)
        plan = self.new_id()
        start = talk.StartPlan(
            plan=plan, agent=GUIDE, route="guided", request=text, graph=graph, storyline="intake@1"
        )
        self.submit(CONVERSATION, chat, start)
        self._speak(plan)
        return plan

    def fill(self, chat: str, control: Control | None = None, **values: str) -> None:
        card = self.card(chat, "form")
        ticks = {
            item: Tick(
                value=value, shown=value, evidence=f"it is {value}", source="form", on=date(2027, 1, 1)
            )
            for item, value in values.items()
        }
        self.submit(CONVERSATION, chat, talk.SubmitForm(card["id"], ticks, control, actor="user"))
        self._speak(card["plan"])

    def _speak(self, plan: str) -> None:
        if (head := self.head(PLAN, plan)).due or head.outstanding:
            self.report(PLAN, plan, Say("Please go on."), "chat")


@contextmanager
def open_history() -> Iterator[History]:
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(open_runtime(MemoryLayer())) as runtime,
    ):
        yield History(runtime)
