"""The sentences for a conversation's events."""

from execution.conversations import events as e
from execution.core.vocabulary import Event
from execution.timeline.tellings import Facts, Telling, facts_in, plain

ROUTES = {
    "small_talk": "small talk, which needs no member",
    "single": "a job for one member, {member}",
    "plan": "a request that needs a plan",
    "answer": "a question to answer directly",
    "storyline": "a case for the storyline “{storyline}”",
    "refuse": "outside the agent's remit",
    "cells": "direct work in the notebook",
    "execute": "the go-ahead for the plan in review",
    "build_only": "a request to build the plan in review without running it",
    "revise": "a request to change the plan in review",
    "discard": "a request to discard the plan in review",
}
SCORES = {
    "multi_step": "Takes several steps",
    "wants_guidance": "Wants guidance",
    "in_remit": "Within the remit",
}


def tell_of_conversation(event: Event) -> Telling | None:
    match event:
        case e.ConversationStarted():
            known = facts_in({"language": event.locale, **event.facts})
            return Telling(f"The conversation with {event.agent} began.", facts=known)
        case e.MessageReceived():
            marks = facts_in({"plan_toggle": event.plan or None, "unattended": event.unattended or None})
            return Telling("The user wrote:", quote=event.text, facts=marks, speaker="user")
        case e.Replied():
            return Telling(f"The reply to turn {event.turn}:", quote=event.text, speaker="assistant")
        case e.RoutingStarted():
            return Telling(f"Routing of turn {event.turn} began.", routine=True)
        case e.RoutingFailed():
            return Telling("The message could not be routed.", "bad", event.error)
        case e.Routed():
            return _routed(event)
        case e.Judged():
            return _judged(event)
        case e.PlanAnnounced():
            return Telling(f"A plan took on turn {event.turn}.", routine=True)
        case e.TurnHandedOver():
            return Telling("The guided plan under way took this turn, so it was not routed.")
        case e.GuideEnded():
            return Telling("The guided plan gave up the floor.", routine=True)
        case e.ReviewedPlanEnded():
            return Telling("The plan that was reviewed has ended.", routine=True)
        case e.CardOpened(card={"kind": "offer"}):
            subject = ("What it would be for", event.subject) if event.subject else None
            return Telling("A plan was offered.", quote=event.card["title"], folded=subject)
        case e.CardOpened():
            return Telling(f"The {event.card['kind']} card “{event.card['title']}” opened.", routine=True)
        case e.CardClosed():
            return Telling("A card closed.", routine=True)
        case e.CardAnswered(declined=True):
            return Telling("The user declined the offer. No more are made until a day has passed in silence.")
        case e.CardAnswered():
            return Telling("The user answered on a card.")
        case e.ExpansionWeighed():
            return Telling("It was weighed whether to offer a plan for this step.", routine=True)
        case _:
            return None


def _routed(event: e.Routed) -> Telling:
    route = ROUTES.get(event.route, plain(event.route).lower()).format_map(vars(event))
    further = _further(event, "route", "member", "storyline", "readable")
    if not event.readable:
        return Telling(
            f"The router's answer was unreadable, so this counted as {route}.", "warn", facts=further
        )
    return Telling(f"Routed as {route}.", facts=further)


def _judged(event: e.Judged) -> Telling:
    further = _further(event, "scores")
    if event.scores is None:
        text = f"The judge was not asked about turn {event.turn}, or gave no readable answer: no offer."
        return Telling(text, facts=further)
    verdict = "deserves the offer of a plan" if event.scores.deserve_offer else "gets no offer of a plan"
    scores = [(label, getattr(event.scores, name)) for name, label in SCORES.items()]
    return Telling(f"The judge found that turn {event.turn} {verdict}.", scores=scores, facts=further)


def _further(event: Event, *told: str) -> Facts:
    """Whatever else a decision records may be its reason."""
    return facts_in(event.model_dump(mode="json", exclude={"turn", *told}))
