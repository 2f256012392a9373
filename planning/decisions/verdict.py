"""What a typed reply to a plan in review means. Doubt never approves."""

import re
from typing import Literal

from planning.checklists.utterance import asks
from planning.decisions.answers import one_of, question, read_word
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, Prompt

Meaning = Literal["execute", "build_only", "revise", "discard", "question", "unsure"]

_ASSENT = (
    r"yes|yep|yeah|yup|sure|ok|okay|alright|fine|good|great|perfect|lgtm|approved?|confirmed|agreed|proceed|"
    r"go|go (?:ahead|on|for it)|lets (?:go|do it)|(?:do|run|execute|start|ship|approve) (?:it|that|the plan)|"
    r"run|execute|(?:(?:that|it|this) )?(?:looks|sounds|is) (?:good|great|fine|right|perfect)(?: to me)?|"
    r"thats (?:good|great|fine|right|perfect)|that works|i approve|"
    r"ja|los|los gehts|leg los|passt|einverstanden|gut|sieht gut aus|mach das|ausführen"
)
_MANNERS = r"please|thanks|thank you|and|now|then|bitte|danke"
_PHRASES: dict[Meaning, str] = {
    "execute": _ASSENT,
    "build_only": r"build only|(?:just|only) build(?: it| the cells)?|nur erstellen",
    "discard": r"(?:discard|cancel|drop|scrap)(?: it| the plan| this plan)?|verwerfen|abbrechen",
}
PLAIN = {
    meaning: re.compile(rf"(?:(?:{_MANNERS}) )*(?:{words})(?: (?:{words}|{_MANNERS}))*")
    for meaning, words in _PHRASES.items()
}
YES_BUT = re.compile(rf"(?:(?:{_ASSENT}|{_MANNERS}) )+(?:but|except|aber) \w+ \w")
#: Once cells are built, "ok" only acknowledges that.
RUN = re.compile(r"\b(?:run|execute|go ahead|los|ausführen)\b", re.IGNORECASE)
DOUBT = re.compile(r"\b(?:h+m+|um+|unsure|perhaps|guess|nope|nah|hold|later|cancel|vielleicht|moment)\b")
LONGEST_PLAIN_REPLY = 8
#: A reply with any of these says more than yes, whatever a model makes of it.
SPECIFIC = re.compile(
    r"\d|\b(?:but|except|though|however|if|unless|after|before|first|also|only|just|instead|with|without|no|not|"
    r"dont|never|stop|wait|maybe|use|add|remove|drop|skip|change|make|aber|nur|nicht|nein|ohne|mit|statt)\b"
)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s.,!;:()\-]+", re.sub("['\u2019👍👌✅🙂😊🚀]", "", text.casefold()))


def plain_meaning(text: str) -> Meaning | None:
    """The common replies need no model."""
    words = _words(text)
    if len(words) <= LONGEST_PLAIN_REPLY:
        for meaning, pattern in PLAIN.items():
            if pattern.fullmatch(" ".join(words)):
                return meaning
    return "revise" if "?" not in text and YES_BUT.match(" ".join(words[:LONGEST_PLAIN_REPLY])) else None


def verdict_prompt(situation: Situation) -> Prompt:
    return question("verdict", situation, {"reply": one_of("other", "change", "question", "approval")})


def read_verdict(answer: Completion, text: str) -> Meaning:
    words = _words(text)
    specific = len(words) > LONGEST_PLAIN_REPLY or SPECIFIC.search(" ".join(words))
    match read_word(answer, "reply"):
        case "change":
            return "revise"
        case "question":
            return "question"
        case "approval" if asks(text):
            return "question"
        case "approval" if not DOUBT.search(" ".join(words)):
            return "revise" if specific else "execute"
        case _:
            return "unsure"


def work_prompt(situation: Situation) -> Prompt:
    """With the Plan toggle off: whether a message is a job for the notebook at all."""
    return question("work", situation, {"wants": one_of("code", "talk")})


def wants_code(answer: Completion) -> bool:
    return read_word(answer, "wants") != "talk"
