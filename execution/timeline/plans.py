"""The sentences for a plan's events."""

import json
from dataclasses import dataclass, field, replace

from execution.core.vocabulary import Event
from execution.plans import events as e
from execution.reviews import events as reviews
from execution.timeline.tellings import ROLES, Telling, Tone, duration, facts_in, plain
from execution.walks import events as walk
from planning.graph.steps import Step

STAGES: dict[str, tuple[str, Tone]] = {
    "review": ("The plan waits for a reviewer's verdict.", "warn"),
    "building": ("The plan's cells are being written.", ""),
    "built": ("The plan's cells are written.", ""),
    "complete": ("The plan is complete.", "good"),
    "cancelled": ("The plan was cancelled.", "warn"),
    "failed": ("The plan failed.", "bad"),
}
CAUSES = {
    "needs": "a step that it needs was not done",
    "condition": "its condition did not hold",
    "budget": "the turn's budget was used up",
    "stopped": "the plan was stopped",
    "denied": "its approval was denied",
    "expired": "its approval came too late",
    "unattended": "nobody was there to approve",
    "error": "of an error",
    "model_down": "the model was not available",
    "too_long": "the prompt was too long for the model",
    "no_sandbox": "there is no sandbox to run code in",
    "outcome_unknown": "it is unknown whether the call acted, and it must not be repeated",
    "cancelled": "someone cancelled it",
    "gave_up": "workers kept dying on it",
    "interrupted": "its worker stopped",
    "oversize": "every draft had too many steps",
    "too_deep": "every draft had too long a chain of steps",
    "no_draft": "no draft was valid",
}
SOURCES = {
    "message": "the user's message",
    "form": "the form",
    "file": "an uploaded file",
    "member": "a member's answer",
    "context": "the conversation's context",
}
CRITERIA: dict[str, tuple[str, Tone]] = {
    "met": ("was found to be met", ""),
    "unmet": ("was found not to be met, so the step stays open", "warn"),
    "unchecked": ("could not be checked", "warn"),
    "overridden": ("was passed over at the user's word", "warn"),
}
VERDICTS = {
    "execute": "approved revision {} to run",
    "build_only": "approved revision {} to be built only",
    "revise": "asked for changes to revision {}",
    "discard": "discarded revision {}",
}
PLAIN_ANSWERS = ("small_talk", "single", "answer", "discuss")


@dataclass
class Narrator:
    """Tells one plan's events in order, and remembers what later ones refer to."""

    #: A direct answer, whose one step is no news.
    plain_answer: bool = False
    title: str = ""
    steps: dict[str, Step] = field(default_factory=dict)

    def tell(self, event: Event) -> Telling | None:
        if isinstance(event, e.PlanOpened):
            self.plain_answer = event.route in PLAIN_ANSWERS
        elif isinstance(event, e.PlanValidated):
            self.title = event.graph.title
            self.steps |= {step.id: step for step in event.graph.steps}
        told = self._drafting(event) or self._step(event) or self._walk(event) or _review(event)
        uneventful = e.PlanOpened | e.PlanValidated | e.StageChanged | e.StepStarted | e.StepSucceeded
        if told and self.plain_answer and isinstance(event, uneventful) and told.tone in ("", "good"):
            return replace(told, routine=True)
        return told

    def name(self, step: str) -> str:
        return "The answer" if self.plain_answer else f"“{self.title_of(step)}”"

    def title_of(self, step: str) -> str:
        return self.steps[step].title if step in self.steps else step

    def _item(self, step: str, item: str) -> str:
        items = self.steps[step].checklist if step in self.steps else ()
        return f"“{next((each.label for each in items if each.id == item), item)}”"

    def _drafting(self, event: Event) -> Telling | None:
        match event:
            case e.PlanOpened(storyline=str(storyline)):
                slug, _, version = storyline.partition("@")
                return Telling(f"Version {version} of the storyline “{slug}” began.")
            case e.PlanOpened():
                return Telling(f"A {event.kind} plan was opened, with a budget of {event.runs} runs.")
            case e.StageChanged():
                text, tone = STAGES.get(event.stage, (f"The plan is {event.stage}.", ""))
                if event.reason and event.reason != "cancelled":
                    return Telling(f"The plan stopped short, because {_cause(event.reason)}.", "bad")
                return Telling(text, tone, routine=event.stage not in STAGES)
            case e.DraftStarted():
                return Telling(f"The {ROLES[event.planner]} was asked for a draft.", routine=True)
            case e.DraftRejected():
                sequel = f"The {ROLES[event.next]} tries next." if event.next else "No attempt is left."
                faults = [(fault.place or "The draft", fault.detail) for fault in event.faults]
                draft = ("What the model wrote", event.text) if event.text else None
                return Telling(f"A draft was rejected. {sequel}", "warn", facts=faults, folded=draft)
            case e.PlanValidated(graph=graph):
                steps = "\n".join(
                    f"{number}. {self._outline(step)}" for number, step in enumerate(graph.steps, 1)
                )
                return Telling(f"The plan “{graph.title}” passed validation.", folded=("Its steps", steps))
            case e.Replanning():
                return Telling("A step failed, so the rest of the plan is drafted again.", "warn")
            case e.ReplanAbandoned():
                return Telling("No new draft was valid, so the plan goes on as it was.", "warn")
            case e.CompositionStarted():
                return Telling("Writing of the final answer began.", routine=True)
            case e.CompositionEnded(text=None):
                return Telling("The final answer could not be written.", "warn", event.error or "")
            case e.CompositionEnded():
                return Telling("The final answer was written.", routine=True)
            case e.CallInterrupted():
                return Telling("A model call was interrupted.", "warn")
            case e.CancelRequested():
                return Telling(f"Someone asked to stop the {event.scope}.", "warn")
            case e.TextKept():
                return Telling("What had been shown of the reply was kept.", routine=True)
            case _:
                return None

    def _outline(self, step: Step) -> str:
        member = f" ({step.member})" if step.kind == "agent" else ""
        needs = f", after {', '.join(map(self.name, step.needs))}" if step.needs else ""
        return f"{step.title}{member}{needs}"

    def _step(self, event: Event) -> Telling | None:
        id = getattr(event, "step", "")
        name, step = self.name(id), self.steps.get(id)
        match event:
            case e.StepStarted():
                return Telling(
                    f"{name} went to {step.member}." if step and step.kind == "agent" else f"{name} began."
                )
            case e.StepSucceeded():
                short = f" It stopped repeating because {_cause(event.cause)}." if event.cause else ""
                short += " Its output was cut off." if event.cut_off else ""
                output = ("Its output", event.output) if event.output else None
                return Telling(f"{name} is done.{short}", "warn" if short else "good", folded=output)
            case e.StepFailed(retry_in=None):
                return Telling(f"{name} failed, because {_cause(event.cause)}.", "bad", event.error)
            case e.StepFailed():
                wait = duration(event.retry_in or 0)
                return Telling(f"{name} failed, and is tried again in {wait}.", "warn", event.error)
            case e.StepRequeued():
                return Telling(f"{name} is queued again.", routine=True)
            case e.StepSkipped():
                tone: Tone = "" if event.cause == "condition" else "warn"
                return Telling(f"{name} was skipped, because {_cause(event.cause)}.", tone)
            case e.ConditionAsked():
                return Telling(f"The condition of {name} was put to the model.", routine=True)
            case e.ConditionAnswered():
                asked = {"runs_when": step and step.when, "repeats_until": getattr(step, "until", None)}
                questions = facts_in({key: text for key, text in asked.items() if isinstance(text, str)})
                answer = "yes" if event.yes else "no"
                return Telling(f"The model answered {answer} to the condition of {name}.", facts=questions)
            case e.PassEnded():
                return Telling(f"{name} finished a pass.", folded=("Its output", event.output))
            case e.ApprovalNeeded():
                return Telling(f"{name} needs an approval.", routine=True)
            case e.ApprovalRequested():
                who = "staff" if event.audience == "staff" else "the user"
                payload = ("What would be sent", pretty(event.payload))
                return Telling(f"{name} waits for approval by {who}.", "warn", folded=payload)
            case e.ApprovalAnswered(outcome="expired"):
                return Telling(f"{name} got no approval before its deadline.", "warn")
            case e.ApprovalAnswered():
                granted = event.outcome == "granted"
                return Telling(
                    f"{name} was {'approved' if granted else 'denied'}.", "good" if granted else "warn"
                )
            case e.ToolRequested():
                return Telling(f"{name} asked for the tool {event.tool}.", facts=facts_in(event.arguments))
            case e.ToolStarted():
                return Telling(f"{name} called its tool.", routine=True)
            case e.ToolReturned():
                return Telling("The tool answered.", folded=("Its answer", event.text))
            case _:
                return None

    def _walk(self, event: Event) -> Telling | None:
        match event:
            case walk.StepEntered():
                return Telling(f"The user reached {self.name(event.step)}.")
            case walk.ItemTicked(tick=tick):
                facts = [("Value", tick.shown), ("Evidence", f"“{tick.evidence}”")]
                source = SOURCES.get(tick.source, tick.source)
                return Telling(
                    f"{self._item(event.step, event.item)} was ticked, from {source}.", "good", facts=facts
                )
            case walk.ItemSkipped():
                return Telling(f"{self._item(event.step, event.item)} was skipped.")
            case walk.TickChallenged(tick=tick):
                facts = [("New value", tick.shown), ("Evidence", f"“{tick.evidence}”")]
                text = f"The user is asked whether {self._item(event.step, event.item)} should change."
                return Telling(text, "warn", facts=facts)
            case walk.CriterionChecked():
                outcome, tone = CRITERIA[event.outcome]
                criterion = facts_in({"done_when": getattr(self.steps.get(event.step), "done_when", None)})
                return Telling(f"The criterion of {self.name(event.step)} {outcome}.", tone, facts=criterion)
            case walk.StepsReopened():
                return Telling(
                    f"The user went back, which reopened {', '.join(map(self.name, event.steps))}."
                )
            case walk.SubplanStarted():
                return Telling(
                    f"The user accepted a plan for {self.name(event.step)}, which waits meanwhile."
                )
            case walk.SubplanEnded():
                values = [(each.item.label, each.tick.shown) for each in event.collected]
                return Telling("The step's own plan ended, and handed back what it collected.", facts=values)
            case walk.MessageHeard():
                return Telling(
                    f"The message was read, and asks {'a' if event.asks else 'no'} question.", routine=True
                )
            case walk.Remarked():
                return Telling("The engine added a remark to the reply.", quote=event.text, routine=True)
            case (
                walk.TurnOpened()
                | walk.TurnClosed()
                | walk.CallStarted()
                | walk.StepConfirmed()
                | walk.ChallengeClosed()
            ):
                return Telling(f"{plain(event.type)}.", routine=True)
            case _:
                return None


def _review(event: Event) -> Telling | None:
    match event:
        case reviews.DocumentWritten():
            found = [(plain(each.source), each.title) for each in (*event.datasets, *event.papers)]
            return Telling("A revision of the plan was written.", quote=event.summary, facts=found)
        case reviews.NoteSet():
            return Telling(f"A reviewer {'left' if event.text else 'removed'} a note.", quote=event.text)
        case reviews.VerdictGiven():
            return Telling(f"{event.by} {VERDICTS[event.verdict].format(event.revision)}.", quote=event.text)
        case reviews.Resumed():
            return Telling(f"{event.by} resumed the plan.")
        case reviews.RevisionFailed():
            return Telling("No valid revision came, so the one before stays in review.", "warn")
        case reviews.Stalled():
            return Telling("The work was interrupted, and waits for a person to resume it.", "warn")
        case reviews.RunEnded():
            return Telling("The run of its cells ended.", routine=True)
        case reviews.Told():
            return Telling("The plan reported to a conversation.", quote=event.text, routine=True)
        case _:
            return None


def pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _cause(cause: str) -> str:
    return CAUSES.get(cause, f"of “{cause}”")
