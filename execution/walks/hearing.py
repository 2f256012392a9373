"""Reads a user's message in a walk. Code settles all that it can, and the model only points at words."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from execution.conversations.recalling import Recalled
from execution.driving.counsel import counsel_of
from execution.driving.workbench import Workbench
from execution.plans.situation import situation_of
from execution.plans.state import Plan
from execution.walks.commands import Hear
from execution.walks.events import TickChallenged
from execution.walks.position import current, item_of, lacking
from execution.walks.ticks import explain, tick_from
from execution.walks.walk import Key
from execution.wording import say
from planning.checklists import utterance
from planning.checklists.doubts import Unclear
from planning.checklists.items import Item
from planning.checklists.spelling import words as words_in
from planning.checklists.values import read_value, same
from planning.decisions.evidence import find_evidence
from planning.decisions.triage import is_within
from tenants.gateway.calls import ModelError

EARLIER_TICKS_WATCHED = 12
# "ok" or "no idea" is a poor answer, but it is not a request for anything.
SHORTEST_REQUEST = 3
BARE_WORDS = 3
RESTATING = re.compile(r"it'?s|it|is|the|my|i'?m|i|am|meant?|please|use|make|es|ist|der|die|das|meine?|bitte")
GO_ON = re.compile(
    r"(?:(?:all )?done|next|continue|go on|understood|got it|weiter|fertig|erledigt|verstanden)\W*",
    re.IGNORECASE,
)


async def hear(recalled: Recalled, plan: Plan, bench: Workbench) -> Hear:
    text, counsel = recalled.request, counsel_of(bench, plan.brief.agent.slug)
    opening = plan.walk.turn is not None and plan.walk.turn.number == plan.brief.turn
    if plan.walk.challenge and (agrees := _agreement(text, plan, plan.walk.challenge)) is not None:
        return Hear(agrees=agrees, actor="user")
    if not opening and (control := utterance.control(text)):
        return Hear(control=control, actor="user")

    heard = Hear(
        asks=utterance.asks(text),
        states=bool(utterance.statements(text)),
        assents=bool(utterance.yes_or_no(text) or GO_ON.fullmatch(text.strip())),
        actor="user",
    )
    situation, items, words = (
        situation_of(plan, request=text),
        _watched(plan),
        _bare_value(text, plan) if heard.states else {},
    )
    try:
        if not words:
            watched = [item for _, item in items.values()]
            ticked = [id for id, (key, _) in items.items() if key in plan.walk.ticks]
            evidence = await find_evidence(
                counsel, situation, watched, asked=recalled.last_reply, ticked=ticked
            )
            if evidence is None:
                return replace(heard, otherwise="cannot_read")
            words = evidence
        if words or opening:
            return _with_evidence(heard, {items[id]: said for id, said in words.items()}, plan)
        if utterance.hints_at_control(text):
            return replace(heard, otherwise="controls")
        if situation.agent.remit and (heard.asks or heard.states) and _may_be_off_topic(text, plan):
            task = f"{plan.title}: {step.title}" if (step := current(plan)) else plan.title
            if await is_within(counsel, situation, task=task) is False:
                return replace(heard, otherwise="outside_remit")
    except ModelError:
        # With no form open there is none to point to, and a plain "ok" needs no model.
        return replace(heard, otherwise="cannot_read" if current(plan) and not heard.assents else None)
    return heard


def _may_be_off_topic(text: str, plan: Plan) -> bool:
    """A message that names an item of any step is about the plan, whatever a model would say."""
    said = set(words_in(text))
    labels = (words_in(item.label) for run in plan.runs.values() for item in run.step.checklist)
    return len(text.split()) >= SHORTEST_REQUEST and not any(said.issuperset(label) for label in labels)


def _agreement(text: str, plan: Plan, challenge: TickChallenged) -> bool | None:
    """Yes, no, or one of the two values said again with nothing else."""
    if (plain := utterance.yes_or_no(text)) is not None or utterance.asks(text):
        return plain
    said, label = set(words_in(text)), words_in(item_of(plan, challenge.step, challenge.item).label)
    for agrees, tick in ((True, challenge.tick), (False, plan.walk.ticks[challenge.step, challenge.item])):
        value = set(words_in(tick.evidence))
        if value <= said and all(map(RESTATING.fullmatch, said - value - set(label))):
            return agrees
    return None


def _bare_value(text: str, plan: Plan) -> dict[str, str]:
    """A short message that is just the value of the one typed item still lacking needs no model."""
    step = current(plan)
    wanted = [item for item in lacking(plan, step) if not item.optional] if step else []
    if len(wanted) != 1 or wanted[0].type in ("text", "file") or len(text.split()) > BARE_WORDS:
        return {}
    try:
        read_value(wanted[0], text, locale=plan.brief.locale, today=datetime.now(UTC).date())
    except Unclear:
        return {}
    # "Flat 12" holds a number, but is not one.
    return {} if wanted[0].type == "number" and any(map(str.isalpha, text)) else {wanted[0].id: text.strip()}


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
