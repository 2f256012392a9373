"""What is said of one event, and what is said of those that every stream has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from execution.core.vocabulary import Claimed, Event, ModelCalled, Redacted, Released
from tenants.sites.changes import changes

Tone = Literal["", "good", "warn", "bad"]
Facts = Sequence[tuple[str, str]]

ROLES = {
    "chat": "chat model",
    "quick": "model for quick decisions",
    "planning": "planning model",
    "planning_fallback": "fallback planning model",
}
CALL_TROUBLE = {
    "length": "was cut off at its token limit",
    "refused": "refused to answer",
    "timeout": "took too long",
    "unreachable": "could not be reached",
    "overloaded": "was overloaded",
    "rejected": "rejected the request",
    "too_long": "was sent more than it can read",
    "cancelled": "was stopped",
}


@dataclass(frozen=True)
class Telling:
    text: str
    tone: Tone = ""
    quote: str = ""
    facts: Facts = ()
    #: Each from 0 to 1.
    scores: Sequence[tuple[str, float]] = ()
    #: Something long, under a label, that is shown on request.
    folded: tuple[str, str] | None = None
    speaker: Literal["", "user", "assistant"] = ""
    #: The engine's own bookkeeping, which is hidden at first.
    routine: bool = False


def facts_in(data: Mapping[str, Any]) -> Facts:
    return [(plain(change.place), change.after) for change in changes({}, dict(data))]


def plain(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def as_logged(type: str, data: Mapping[str, Any]) -> Telling:
    """For an event that has no sentence of its own."""
    return Telling(f"{plain(type)}.", facts=facts_in(data))


def tell_shared(event: Event) -> Telling | None:
    match event:
        case ModelCalled():
            return Telling(
                f"The {ROLES.get(event.role, event.role)} {CALL_TROUBLE.get(event.outcome, 'answered')}.",
                "" if event.outcome == "stop" else "warn",
                facts=[
                    ("Model", event.model),
                    ("Endpoint", event.endpoint),
                    ("Region", event.region or "not set"),
                    ("Tokens", f"{event.input_tokens:,} in, {event.output_tokens:,} out"),
                    ("Took", duration(event.seconds)),
                ],
            )
        case Claimed():
            return Telling(f"Worker {event.worker[:8]} took this up.", routine=True)
        case Released():
            return Telling("The worker had nothing more to do.", routine=True)
        case Redacted():
            return Telling("An erased person's name and words were taken out of earlier events.")
        case _:
            return None
