"""The links between a conversation and the plans that answer it."""

from collections.abc import Iterator
from typing import Any

from execution.conversations import commands as talk
from execution.conversations.cards import find_card
from execution.conversations.events import PlanAnnounced, TurnHandedOver
from execution.conversations.shapes import Card
from execution.conversations.state import Conversation
from execution.core.orders import Change, Order
from execution.core.vocabulary import Command, Report
from execution.plans.approvals import open_requests
from execution.plans.commands import Cancel, OpenPlan
from execution.plans.events import Brief
from execution.plans.machine import PLAN
from execution.plans.reply import reply
from execution.plans.state import Plan
from execution.reviews.events import Told
from execution.walks.commands import FillForm, OpenTurn, Pause, Resume
from execution.walks.events import TurnClosed
from execution.walks.position import collected, current
from execution.walks.speech import farewell
from execution.wording import say, words_of
from planning.agents.budget import turn_budget


def from_plan(change: Change[Plan]) -> Iterator[Command]:
    id, plan = change.head.id, change.head.state
    before = change.before.state if change.before.version else None
    ends = plan.ended and not (before and before.ended)
    yield from _approvals(id, plan, before)
    if not plan.guided:
        if plan.brief.reviewed:
            yield from (
                talk.EndTurn(event.turn, event.text) for event in change.events if isinstance(event, Told)
            )
            if ends:
                yield talk.EndReviewedPlan(id)
        discarded = plan.stage == "cancelled" and not plan.reason
        if ends and not discarded:
            yield talk.EndTurn(None if plan.review.replied else plan.brief.turn, reply(plan))
        return
    form = _form(id, plan)
    if not ends and form != (_form(id, before) if before else talk.ShowForm(id, None)):
        yield form
    for event in change.events:
        if isinstance(event, TurnClosed):
            yield talk.EndTurn(event.turn, event.text)
    if ends:
        turn = plan.walk.turn
        yield talk.EndGuide(
            plan=id,
            turn=turn.number if turn else None,
            runs=plan.runs_left if turn else None,
            reply=farewell(plan),
            collected=tuple(each for _, each in collected(plan)),
        )


def _approvals(id: str, plan: Plan, before: Plan | None) -> Iterator[talk.ShowApproval]:
    now, then = open_requests(plan), open_requests(before) if before else {}
    yield from (talk.ShowApproval(id, number, None) for number in then if number not in now)
    for number, request in now.items():
        if number not in then:
            step = plan.runs[request.step].step
            subject = step.member if plan.direct and step.kind == "agent" else step.title
            card: Card = {
                "id": "",
                "kind": "approval",
                "title": words_of(plan.brief.locale)["approval"].format(title=subject),
                "plan": id,
                "step": step.id,
                "fields": [],
                "actions": [],
                "audience": request.audience,
                "payload": request.payload,
            }
            yield talk.ShowApproval(id, number, card)


def _form(id: str, plan: Plan) -> talk.ShowForm:
    if (step := current(plan)) is None or plan.walk.subplan:
        return talk.ShowForm(id, None)
    card: Card = {
        "id": "",
        "kind": "form",
        "title": step.title,
        "plan": id,
        "step": step.id,
        "fields": [
            {
                "id": it.id,
                "label": it.label,
                "type": it.type,
                "options": list(it.options),
                "optional": it.optional,
            }
            for it in step.checklist
        ],
        "actions": ["back", "leave"] if plan.walk.trail else ["leave"],
    }
    if not step.expandable or step.id in plan.walk.gathered:
        return talk.ShowForm(id, card)
    labels = ", ".join(item.label for item in step.checklist)
    return talk.ShowForm(
        id, card, "\n".join(filter(None, (f"{plan.title}: {step.title}", step.instructions, labels)))
    )


def from_conversation(order: Order[Any], change: Change[Conversation]) -> Iterator[Order[Plan]]:
    announced = {event.plan: event.turn for event in change.events if isinstance(event, PlanAnnounced)}
    handed = [event for event in change.events if isinstance(event, TurnHandedOver)]
    unprompted = next((event for event in handed if not event.has_message), None)
    for command in (each.result if isinstance(each, Report) else each for each in order.commands):
        match command:
            case talk.StartPlan(plan=plan) if plan in announced:
                opening = _opening(command, change, announced[plan])
                if opening.brief.parent:
                    yield Order(PLAN, opening.brief.parent, [Pause(plan, actor=command.actor)])
                yield Order(PLAN, plan, [opening], opens=True)
            case talk.SubmitForm(ticks=ticks, control=control, actor=actor):
                card = find_card(change.before.state, command.card).card
                turn = unprompted.turn if unprompted else None
                form = FillForm(turn=turn, step=str(card["step"]), ticks=ticks, control=control, actor=actor)
                yield Order(PLAN, str(card["plan"]), [form])
            case talk.EndGuide() if unprompted:
                resume = Resume(
                    turn=unprompted.turn, runs=command.runs, said=command.reply, collected=command.collected
                )
                yield Order(PLAN, unprompted.plan, [resume])
            case talk.EndGuide():
                yield from (
                    Order(PLAN, subplan, [Cancel(command.reply)]) for subplan in change.head.state.guides
                )
            case _:
                pass
    for event in handed:
        if event.has_message:
            yield Order(PLAN, event.plan, [OpenTurn(event.turn)])


def _opening(command: talk.StartPlan, change: Change[Conversation], turn: int) -> OpenPlan:
    chat = change.head.state
    spent = (change.before.state.routing_attempts if command.answers else 0) + command.judged
    brief = Brief(
        conversation=change.head.id,
        turn=turn,
        route=command.route,
        request=command.request,
        locale=chat.locale,
        facts=chat.facts,
        agent=command.agent,
        runs=max(turn_budget(command.agent) - spent, 0),
        opened_on=command.at.date(),
        parent=chat.guides[0] if command.accepts and len(chat.guides) > 1 else None,
        storyline=command.storyline,
        unattended=command.unattended,
        reviewed=command.reviewed,
        project=chat.project if command.route in ("cells", "notebook") else None,
        user=chat.user or say(chat.locale, "someone"),
    )
    return OpenPlan(brief, command.graph, has_message=command.answers is not None, actor=command.actor)
