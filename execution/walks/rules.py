"""What a command does to a guided plan."""

from collections.abc import Sequence
from contextlib import suppress

import orjson

from execution.core.vocabulary import Event, GiveUp
from execution.plans import commands as shared
from execution.plans import rules
from execution.plans.events import Brief, CallInterrupted, StepFailed, StepRequeued
from execution.plans.reply import ending_words
from execution.plans.state import Plan
from execution.walks import commands as c
from execution.walks import corrections
from execution.walks import events as e
from execution.walks.position import current, lacking
from execution.walks.schedule import close_turn, completion
from execution.walks.speech import paragraphs, remarks, request
from execution.walks.ticks import tick_among
from execution.wording import say
from planning.graph.steps import Graph
from tenants.problems import WrongStage


def open_plan(command: shared.OpenPlan) -> Sequence[Event]:
    brief, events = command.brief, [*rules.open_plan(command)]
    opened = (
        [e.TurnOpened(turn=brief.turn, has_message=command.has_message, runs=brief.runs)]
        if brief.turn
        else []
    )
    return [*events, *opened, *(_known_already(command.graph, brief) if command.graph else ())]


def decide(plan: Plan, command: c.WalkCommand | shared.PlanCommand) -> Sequence[Event]:
    if plan.ended and isinstance(command, c.WalkCommand):
        return []
    match command:
        case c.OpenTurn():
            return [e.TurnOpened(turn=command.turn, has_message=True, runs=plan.settings.max_runs)]
        case c.Hear():
            return [e.MessageHeard(asks=command.asks), *_hear(plan, command)]
        case c.FillForm():
            return _fill(plan, command)
        case c.CheckCriterion():
            return _check(plan, command.met)
        case c.Say():
            return _say(plan, command.text)
        case c.Pause():
            if plan.walk.turn and plan.walk.turn.unheard:
                raise WrongStage("Your last message is still being read. Try again in a moment.")
            step = current(plan)
            started = [e.SubplanStarted(step=step.id, plan=command.subplan)] if step else []
            return [*(close_turn(plan, remarks(plan), request(plan)) or rules.interrupt(plan)), *started]
        case c.Resume():
            return _resume(plan, command)
        case shared.AcceptDraft():
            return [*rules.decide(plan, command), *_known_already(command.graph, plan.brief)]
        case shared.FinishStep():
            return _finish(plan, command)
        case shared.FailStep():
            return _fail(plan, command)
        case GiveUp() if plan.stage == "running" and plan.walk.turn:
            # The turn is given up, but not all that the user has done so far.
            return close_turn(plan, ending_words(plan, "gave_up"))
        case shared.StopTurn() if plan.stage == "running" and not _stoppable(plan):
            return []
        case _:
            return rules.decide(plan, command)


def _words(plan: Plan, key: str, **values: object) -> str:
    return say(plan.brief.locale, key, **values)


def _stoppable(plan: Plan) -> bool:
    """Stopping a reply is not worth losing the outcome of a call that cannot be made again."""
    held_up = any(run.unrepeatable or run.status == "waiting" for run in plan.runs.values())
    return plan.walk.turn is not None and not held_up


def _postponed(plan: Plan, step: str) -> list[Event]:
    return [StepRequeued(step=step), e.Remarked(text=_words(plan, "postponed"), sequel="nothing")]


def _finish(plan: Plan, result: shared.FinishStep) -> Sequence[Event]:
    ticks = _read_result(plan, result)
    unread = {item.id for item in plan.runs[result.step].step.checklist if not item.optional} - {
        each.item for each in ticks
    }
    if unread:
        # Going on without the value would take whichever branch tests for none.
        error = f"Its answer gave no value for: {', '.join(sorted(unread))}."
        return _fail(plan, shared.FailStep(result.step, "outcome_unknown", error))
    return [*ticks, *rules.decide(plan, result)]


def _fail(plan: Plan, failure: shared.FailStep) -> Sequence[Event]:
    """A person is there, so what can safely be tried again waits for them instead of ending their plan."""
    (failed,) = rules.decide(plan, failure)
    if isinstance(failed, StepFailed) and failed.retry_in is None and failed.cause != "outcome_unknown":
        return [failed, *_postponed(plan, failure.step)]
    return [failed]


def _known_already(graph: Graph, brief: Brief) -> list[Event]:
    return [
        e.ItemTicked(step=step.id, item=item.id, tick=tick)
        for step in graph.steps
        if step.kind == "guided"
        for item in step.checklist
        if (tick := tick_among(item, brief.facts, "context", locale=brief.locale, today=brief.opened_on))
    ]


def _read_result(plan: Plan, result: shared.FinishStep) -> list[e.ItemTicked]:
    """A member answers with a JSON object keyed by item or, for a single item, with its value alone."""
    items = plan.runs[result.step].step.checklist
    known: dict[str, object] = {item.id: result.output for item in items if len(items) == 1}
    with suppress(orjson.JSONDecodeError):
        if isinstance(parsed := orjson.loads(result.output.replace("\\u0000", "")), dict):
            known = parsed
    return [
        e.ItemTicked(step=result.step, item=item.id, tick=tick)
        for item in items
        if (tick := tick_among(item, known, "member", locale=plan.brief.locale, today=result.at.date()))
    ]


def _hear(plan: Plan, heard: c.Hear) -> list[Event]:
    walk, visit = plan.walk, plan.walk.visit
    events: list[Event] = [e.ChallengeClosed()] if walk.challenge else []
    if heard.control:
        return [*events, *_obey(plan, heard.control)]
    if challenged := walk.challenge:
        if heard.agrees:
            return [*events, *corrections.correct(plan, challenged.step, challenged.item, challenged.tick)]
        events += corrections.keep(plan, challenged)

    contradicted = False
    for (step, item), tick in heard.found.items():
        if (step, item) not in walk.ticks:
            events.append(e.ItemTicked(step=step, item=item, tick=tick))
        elif visit and visit.revisit and visit.step == step:
            events += corrections.correct(plan, step, item, tick)
        elif not contradicted:
            contradicted = True
            events += corrections.challenge(plan, step, item, tick)
    events += [e.Remarked(text=doubt, sequel="nothing") for doubt in heard.doubts]
    if heard.otherwise and not (heard.found or heard.doubts):
        return [*events, e.Remarked(text=_words(plan, heard.otherwise), sequel="ask")]
    # Without a criterion to weigh them, mere words would take "no, wait" for a go-ahead.
    weighed = heard.states and (here := current(plan)) is not None and bool(here.done_when)
    answers = (heard.assents or weighed) and not heard.asks and not walk.challenge and visit and visit.voiced
    if visit and (heard.found or answers) and not (contradicted or heard.doubts):
        events.append(e.StepConfirmed(means="message"))
    return events


def _obey(plan: Plan, control: c.Control) -> list[Event]:
    match control:
        case "leave":
            return [*rules.decide(plan, shared.Cancel())]
        case "back":
            return corrections.go_back(plan)
        case "skip":
            if (step := current(plan)) and (optional := [it for it in lacking(plan, step) if it.optional]):
                remark = e.Remarked(text=_words(plan, "skipped", label=optional[0].label))
                return [e.ItemSkipped(step=step.id, item=optional[0].id), remark]
            return [e.Remarked(text=_words(plan, "cannot_skip"), sequel="ask")]


def _fill(plan: Plan, form: c.FillForm) -> list[Event]:
    walk, step = plan.walk, plan.runs[form.step].step
    # A reply in progress would ask for what has just been given, so it starts again.
    events: list[Event] = [CallInterrupted()] if walk.call else []
    if form.turn:
        events.append(e.TurnOpened(turn=form.turn, has_message=False, runs=plan.settings.max_runs))
    if walk.challenge:
        events.append(e.ChallengeClosed())
    if form.control:
        return [*events, *_obey(plan, form.control)]

    changes: list[Event] = []
    for item, tick in form.ticks.items():
        if (old := walk.ticks.get((step.id, item))) is None:
            changes.append(e.ItemTicked(step=step.id, item=item, tick=tick))
        elif old.value != tick.value:
            changes += corrections.correct(plan, step.id, item, tick)
    blank = [item for item in lacking(plan, step) if item.id not in form.ticks]
    if all(item.optional for item in blank):
        changes += [e.ItemSkipped(step=step.id, item=item.id) for item in blank]
    events += [*changes, e.StepConfirmed(means="form")]
    if walk.visit and walk.visit.criterion == "unmet" and not form.ticks:
        # A model's "no" must not trap anyone. The log shows that the user insisted.
        events.append(e.CriterionChecked(step=step.id, outcome="overridden"))
    return events


def _check(plan: Plan, met: bool | None) -> list[Event]:
    if (visit := plan.walk.visit) is None:
        return [CallInterrupted()]
    if met or (met is None and visit.confirmed == "form"):
        return [e.CriterionChecked(step=visit.step, outcome="met" if met else "unchecked")]
    return [
        e.CriterionChecked(step=visit.step, outcome="unmet"),
        e.Remarked(text=_words(plan, "criterion_unmet")),
    ]


def _say(plan: Plan, text: str | None) -> list[Event]:
    step, turn = current(plan), plan.walk.turn
    last = sum(not run.over for run in plan.runs.values()) == 1
    if text and step and last and not (step.checklist or step.done_when):
        # A last step that only tells the user something is done once it has been said.
        return [CallInterrupted(), e.Remarked(text=text), completion(plan, step)]
    return (
        [e.TurnClosed(turn=turn.number, text=paragraphs(remarks(plan), text or request(plan)))]
        if turn
        else []
    )


def _resume(plan: Plan, resume: c.Resume) -> list[Event]:
    runs = plan.settings.max_runs if resume.runs is None else resume.runs
    events: list[Event] = [
        e.SubplanEnded(collected=resume.collected),
        e.TurnOpened(turn=resume.turn, has_message=False, runs=runs),
        e.Remarked(text=resume.said),
    ]
    if step := current(plan):
        given = {(each.item.label.casefold(), each.item.type): each.tick for each in resume.collected}
        for item in lacking(plan, step):
            if not item.options and (tick := given.get((item.label.casefold(), item.type))):
                events.append(e.ItemTicked(step=step.id, item=item.id, tick=tick))
    return events
