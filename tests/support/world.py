"""A conversation and its plans, decided together as a commit would, without a database."""

from collections import deque
from itertools import count

from execution.conversations.commands import StartConversation, StartPlan
from execution.conversations.machine import CONVERSATION
from execution.core.machine import Head
from execution.core.orders import Order, decide
from execution.core.vocabulary import Claim, Report
from execution.links import follow_ups

CHAT = "chat"


class World:
    def __init__(self, agent, project=None):
        self.agent, self.heads, self.log, self._ids = agent, {}, [], count()
        self.submit(
            Order(CONVERSATION, CHAT, [StartConversation(agent.slug, None, None, {}, project)], opens=True)
        )

    @property
    def chat(self):
        return self.heads[CHAT].state

    def submit(self, first):
        heads, log, orders = dict(self.heads), [], deque([first])
        while orders:
            order = orders.popleft()
            change = decide(heads.get(order.stream) or Head(order.machine, order.stream), order)
            heads[order.stream] = change.head
            log += [(order.stream, event) for event in change.events]
            orders += follow_ups(order, change)
        self.heads, self.log = heads, self.log + log

    def tell(self, stream, command):
        self.submit(Order(self.heads[stream].machine, stream, [command]))

    def plan(self, route, graph=None, **fields):
        return StartPlan(
            plan=f"p{next(self._ids)}", agent=self.agent, route=route, request="Go", graph=graph, **fields
        )

    def crash(self, stream):
        self.tell(stream, Claim(f"w{next(self._ids)}", replacing=self.heads[stream].lease.holder))

    def work(self):
        """Claims whatever is due, and returns all outstanding work with its stream."""
        while due := [head.id for head in self.heads.values() if head.due]:
            self.crash(due[0])
        return [
            (head.id, work) for head in self.heads.values() for work in head.machine.outstanding(head.state)
        ]

    def report(self, stream, work, result):
        head = self.heads[stream]
        self.submit(Order(head.machine, stream, [Report(work, result)], head.lease.number))

    def move_on(self, random, results):
        """Mostly finishes some work, or crashes its worker. False if it is a person's turn instead."""
        work, chance = self.work(), random.random()
        if not work or chance >= 0.8:
            return False
        stream, each = random.choice(work)
        if chance < 0.05:
            self.crash(stream)
        else:
            self.report(stream, each, random.choice(results(stream, each)))
        return True

    def events(self, type):
        return [event for _, event in self.log if event.type == type]
