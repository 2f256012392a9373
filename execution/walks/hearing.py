"""Reads a user's message in a walk. Code settles all that it can, and the model only points at words."""

from dataclasses import replace
from datetime import UTC, datetime

from execution.conversations.reading import Recalled
from execution.driving.workbench import Workbench
from execution.plans.situation import situation_of
from execution.plans.state import Plan
from execution.walks.commands import Hear
from execution.walks.events import TickChallenged
from execution.walks.position import current, lacking
from execution.walks.ticks import explain, tick_from
from execution.walks.walk import Key
from execution.wording import say
from planning.checklists import utterance
from planning.checklists.items import Item
from planning.checklists.values import Unclear, same
from planning.decisions.evidence import evidence_prompt, read_evidence
from planning.decisions.triage import is_outside, remit_prompt
from tenants.gateway.calls import ModelError

EARLIER_TICKS_WATCHED = 12
# "ok" or "no idea" is a poor answer, but it is not a request for anything.
SHORTEST_REQUEST = 3


async def hear(recalled: Recalled, plan: Plan, bench: Workbench) -> Hear:
    text, slug = recalled.request, plan.brief.agent.slug
    opening = plan.walk.turn is not None and plan.walk.turn.number == plan.brief.turn
    if plan.walk.challenge and (agrees := _agreement(text, plan, plan.walk.challenge)) is not None:
        return Hear(agrees=agrees, actor="user")
    if not opening and (control := utterance.control(text)):
        return Hear(control=control, actor="user")

    heard = Hear(asks=utterance.asks(text), states=bool(utterance.statements(text)), actor="user")
    situation, items, words = await situation_of(plan, request=text), _watched(plan), dict[str, str]()
    try:
        if heard.states and items:
            watched = [item for _, item in items.values()]
            answer = await bench.ask(
                "quick", evidence_prompt(situation, watched, asked=recalled.last_reply), agent=slug
            )
            if (evidence := read_evidence(answer, watched, text)) is None:
                return replace(heard, otherwise="cannot_read")
            words = evidence
        if words or opening:
            return _with_evidence(heard, {items[id]: said for id, said in words.items()}, plan)
        if utterance.hints_at_control(text):
            return replace(heard, otherwise="controls")
        if situation.agent.remit and (heard.asks or heard.states) and len(text.split()) >= SHORTEST_REQUEST:
            task = f"{plan.title}: {step.title}" if (step := current(plan)) else plan.title
            if is_outside(await bench.ask("quick", remit_prompt(situation, task=task), agent=slug)):
                return replace(heard, otherwise="outside_remit")
    except ModelError:
        return replace(heard, otherwise="cannot_read")
    return heard


def _agreement(text: str, plan: Plan, challenge: TickChallenged) -> bool | None:
    """Yes, no, or one of the two values said again. Where a value is named, that counts."""
    said = " ".join(utterance.statements(text)).casefold()
    new, old = (
        tick.evidence.casefold() in said
        for tick in (challenge.tick, plan.walk.ticks[challenge.step, challenge.item])
    )
    return (
        new
        if new != old and len(said.split()) <= 12 and "not" not in said.split()
        else utterance.yes_or_no(text)
    )


def _watched(plan: Plan) -> dict[str, tuple[Key, Item]]:
    """By item id: what the step lacks, its other items, and the latest ticks that could be contradicted."""
    step, walk = current(plan), plan.walk
    candidates = [(step.id, item) for item in (*lacking(plan, step), *step.checklist)] if step else []
    earlier = [
        (id, item)
        for id in reversed(walk.trail)
        for item in plan.runs[id].step.checklist
        if (id, item.id) in walk.ticks
    ]
    watched: dict[str, tuple[Key, Item]] = {}
    for id, item in (*candidates, *earlier[:EARLIER_TICKS_WATCHED]):
        if item.type != "file":
            watched.setdefault(item.id, ((id, item.id), item))
    return watched


def _with_evidence(heard: Hear, evidence: dict[tuple[Key, Item], str], plan: Plan) -> Hear:
    locale, found, doubts = plan.brief.locale, {}, []
    for (key, item), words in evidence.items():
        old = plan.walk.ticks.get(key)
        try:
            tick = tick_from(item, words, "message", locale=locale, today=datetime.now(UTC).date())
        except Unclear as unclear:
            if old is None or unclear.readings:
                doubts.append(say(locale, "doubt", label=item.label, doubt=explain(unclear, item, locale)))
            continue
        if old is None or not same(item, old.value, tick.value):
            found[key] = tick
    return replace(heard, found=found, doubts=tuple(doubts))
