"""Whether a message to a guide lies within its remit, and whether one of its storylines fits it."""

from collections.abc import Mapping

from planning.decisions.answers import TEXT, one_of, question, read_word
from planning.decisions.route import Routing
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, Prompt

NONE = "(none)"


def remit_prompt(situation: Situation, *, task: str = "") -> Prompt:
    # Naming the subject first is what lets a small model compare it with the remit.
    return question("remit", situation, {"subject": TEXT, "fit": one_of("related", "unrelated")}, task=task)


def is_outside(answer: Completion) -> bool:
    """Only a clear "unrelated" refuses. Turning a customer away is worse than answering a stranger."""
    return read_word(answer, "fit") == "unrelated"


def storyline_prompt(situation: Situation, openings: Mapping[str, str]) -> Prompt:
    # Asked outright, a small model starts a procedure for any question on its subject.
    fields = {"wants": one_of("action", "information"), "storyline": one_of(NONE, *openings)}
    return question("storyline", situation, fields, openings=openings, no_fit=NONE)


def read_storyline(answer: Completion, openings: Mapping[str, str]) -> Routing:
    slug = NONE if read_word(answer, "wants") == "information" else read_word(answer, "storyline")
    if slug in openings:
        return Routing(route="storyline", storyline=slug)
    return Routing(route="answer", readable=slug == NONE)
