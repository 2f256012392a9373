"""Given, when, then for the state machines. No database is involved."""

from datetime import date

from execution.core.machine import Head
from execution.core.orders import Order, decide
from execution.core.vocabulary import Claim
from execution.plans.commands import OpenPlan
from execution.plans.events import Brief
from execution.plans.machine import PLAN
from planning.agents.budget import turn_budget
from planning.agents.spec import AgentSpec
from planning.graph.validator import validate
from tests.support.team import draft

MEMBERS = [
    {"name": "service", "skills": ["Looks things up"], "url": "http://member.invalid", "idempotent": True},
    {"name": "order", "skills": ["Places an order"], "url": "http://member.invalid"},
    {"name": "gated", "skills": ["Pays"], "url": "http://member.invalid", "approval": "user"},
    {"name": "writer", "skills": ["Writes"]},
]


def team(**settings):
    return AgentSpec(slug="team", kind="team", members=MEMBERS, settings=settings)


class Scenario:
    def __init__(self, machine, opening):
        self.head, self.log = Head(machine, "stream"), []
        self.when(opening)

    def when(self, *commands, lease=None, **options):
        change = decide(self.head, Order(self.head.machine, "stream", commands, lease, **options))
        self.head, self.last = change.head, change.events
        self.log += change.events
        return self

    def claimed(self, worker="w1"):
        return self.when(Claim(worker, replacing=self.head.lease.holder))

    def driven(self, *commands, **options):
        return self.when(*commands, lease=self.head.lease.number, **options)

    @property
    def state(self):
        return self.head.state

    @property
    def work(self):
        return self.head.machine.outstanding(self.state)

    @property
    def happened(self):
        return [" ".join(filter(None, (each.type, getattr(each, "step", "")))) for each in self.last]


def plan_of(*steps, route="plan", unattended=False, **settings):
    agent = team(**settings)
    runs = turn_budget(agent)
    brief = Brief(
        conversation="c",
        turn=1,
        route=route,
        request="Go",
        locale=None,
        facts={},
        agent=agent,
        runs=runs,
        unattended=unattended,
        opened_on=date(2026, 5, 1),
    )
    return Scenario(PLAN, OpenPlan(brief, validate(draft(*steps), agent) if steps else None))
