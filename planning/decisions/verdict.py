"""What a typed reply to a plan in review means. Doubt never approves."""

import re
from typing import Literal

from planning.checklists.utterance import asks
from planning.decisions.answers import one_of, question, read_word
from planning.decisions.counsel import Counsel
from planning.decisions.likeness import LANDMARKS, clauses, nearest
from planning.decisions.odds import hesitant, odds_of
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, ModelError

Meaning = Literal["execute", "build_only", "revise", "discard", "question", "unsure"]
REPLIES = ("other", "change", "question", "approval")
#: In log odds, as is the weight, which is per unit of likeness.
CAUTION = 3
ASSENT_WEIGHT, ASSENT = 8, 0.4

_ASSENT = (
    r"yes|yep|yeah|yup|sure|ok|okay|alright|fine|good|great|perfect|lgtm|approved?|confirmed|agreed|proceed|"
    r"go|go (?:ahead|on|for it)|lets (?:go|do it)|(?:do|run|execute|start|ship|approve) (?:it|that|the plan)|"
    r"run|execute|(?:(?:that|it|this) )?(?:looks|sounds|is) (?:good|great|fine|right|perfect)(?: to me)?|"
    r"thats (?:good|great|fine|right|perfect)|that works|i approve|"
    r"ja|los|los gehts|leg los|passt|einverstanden|gut|sieht gut aus|mach das|ausführen|"
    r"genau(?: so)?|in ordnung|perfekt|"
    r"s[íì]|vale|claro|de acuerdo|adelante|perfecto|est[aá] bien|hazlo|"
    r"oui|daccord|parfait|vas y|allez y|cest bon|[çc]a (?:me va|marche)|tr[eè]s bien|"
    r"va bene|daccordo|procedi|perfetto|certo|sim|perfeito|de acordo|est[aá] bem|pode (?:seguir|executar)|"
    r"akkoord|prima|(?:is )?goed|ga je gang|doe maar|tak proszę|zgoda|dobrze|w porządku"
)
_MANNERS = (
    r"please|thanks|thank you|and|now|then|bitte|danke|por favor|gracias|merci|sil (?:te|vous) pla[iî]t|"
    r"grazie|per favore|obrigad[oa]|bedankt|alsjeblieft|dziękuję|proszę"
)
_PHRASES: dict[Meaning, str] = {
    "execute": _ASSENT,
    "build_only": r"build only|(?:just|only) build(?: it| the cells)?|nur erstellen",
    "discard": r"(?:discard|cancel|drop|scrap)(?: it| the plan| this plan)?|verwerfen|abbrechen",
}
PLAIN = {
    meaning: re.compile(rf"(?:(?:{_MANNERS}) )*(?:{words})(?: (?:{words}|{_MANNERS}))*")
    for meaning, words in _PHRASES.items()
}
YES_BUT = re.compile(
    rf"(?:(?:{_ASSENT}|{_MANNERS}) )+(?:but|except|aber|pero|mais|ma|però|mas|maar|ale) \w+ \w"
)
#: Once cells are built, "ok" only acknowledges that.
RUN = re.compile(r"\b(?:run|execute|go ahead|los|ausführen)\b", re.IGNORECASE)
DOUBT = re.compile(
    r"\b(?:h+m+|um+|unsure|perhaps|guess|nope|nah|hold|later|cancel|vielleicht|moment|si|se)\b"
)
RELUCTANT = re.compile(r":-?\(|\.\.\.|…")
#: These hold words of `SPECIFIC`, and say nothing but yes.
IDIOMS = re.compile(r"\b(?:no (?:changes?|problem)|just what)\b")
LONGEST_PLAIN_REPLY = 8
LONGEST_APPROVAL = 14
#: A reply with any of these says more than yes, whatever a model makes of it.
SPECIFIC = re.compile(
    r"\d|\b(?:but|except|though|however|if|unless|after|before|first|also|only|just|instead|with|without|no|not|"
    r"dont|never|stop|wait|maybe|use|add|remove|drop|skip|change|make it|once|when|until|provided|long as|"
    r"tomorrow|tonight|next|(?:mon|tues|wednes|thurs|fri|satur|sun)day|"
    r"aber|nur|nicht|nein|ohne|mit|statt|wenn|sobald|erst|morgen|pero|sin|mais|sauf|sans|però|senza|maar|zonder|"
    r"ma|mas|ale)\b"
)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s.,!¡;:()\-]+", re.sub("['\u2019👍👌✅🙂😊🚀]", "", text.casefold()))


def plain_meaning(text: str) -> Meaning | None:
    """The common replies need no model."""
    if RELUCTANT.search(text):
        return None
    words = _words(text)
    if len(words) <= LONGEST_PLAIN_REPLY:
        for meaning, pattern in PLAIN.items():
            if pattern.fullmatch(" ".join(words)):
                return meaning
    return "revise" if "?" not in text and YES_BUT.match(" ".join(words[:LONGEST_PLAIN_REPLY])) else None


async def read_verdict(counsel: Counsel, situation: Situation) -> Meaning:
    text = situation.request
    if plain := plain_meaning(text):
        return plain
    try:
        answer = await counsel.ask(question("verdict", situation, {"reply": one_of(*REPLIES)}))
    except ModelError:
        return "unsure"
    words = " ".join(_words(text))
    match read_word(answer, "reply"):
        case "change":
            return "revise"
        case "question":
            return "question"
        case "approval" if asks(text) or "?" in text:
            return "question"
        case "approval" if not (DOUBT.search(words) or RELUCTANT.search(text)):
            if len(words.split()) > LONGEST_APPROVAL or SPECIFIC.search(IDIOMS.sub("", words)):
                return "revise"
            return "execute" if await _only_assents(counsel, answer, text) else "unsure"
        case _:
            return "unsure"


async def _only_assents(counsel: Counsel, answer: Completion, text: str) -> bool:
    """A small model hears the yes and misses the rest, so the clause that is least like a yes counts."""
    odds = odds_of(answer, "reply", "approval", REPLIES[:-1]) or 0
    if hesitant(odds):
        if not (likeness := await nearest(counsel, [text, *clauses(text)], LANDMARKS["assent"])):
            return False
        odds += ASSENT_WEIGHT * (min(likeness) - ASSENT)
    return odds > CAUTION


async def wants_code(counsel: Counsel, situation: Situation) -> bool:
    """With the Plan toggle off: whether a message is a job for the notebook at all."""
    answer = await counsel.ask(question("work", situation, {"wants": one_of("code", "talk")}))
    return read_word(answer, "wants") != "talk"
