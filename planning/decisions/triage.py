"""Whether a message to a guide lies within its remit, and whether one of its storylines fits it."""

from collections.abc import Mapping

from planning.checklists.utterance import asks, statements
from planning.decisions.answers import one_of, question, read_word
from planning.decisions.counsel import Counsel
from planning.decisions.likeness import LANDMARKS, clauses, subject_fit
from planning.decisions.odds import hesitant, odds_of
from planning.decisions.route import Routing
from planning.prompts.rendering import Situation

NONE = "(none)"
#: In log odds, as are the weights, which are per unit of likeness.
BENEFIT_OF_DOUBT = 1.5
FIT_WEIGHT = 10
OPENING_WEIGHT, OPENING = 15, 0.35
MERE_QUESTION = 3


async def is_within(counsel: Counsel, situation: Situation, *, task: str = "") -> bool | None:
    """None if the answer is unreadable. Turning a customer away is worse than answering a stranger."""
    prompt = question("remit", situation, {"fit": one_of("related", "unrelated")}, task=task)
    if (odds := odds_of(await counsel.ask(prompt), "fit", "related", ("unrelated",))) is None:
        return None
    if hesitant(odds):
        welcome = [*LANDMARKS["chat"], *LANDMARKS["business"], *clauses(task)]
        fit = await subject_fit(counsel, situation.request, situation.agent.remit, also=welcome)
        odds += BENEFIT_OF_DOUBT + (FIT_WEIGHT * (fit[0] - fit[1]) if fit else BENEFIT_OF_DOUBT)
    return odds > 0


async def choose_storyline(counsel: Counsel, situation: Situation, openings: Mapping[str, str]) -> Routing:
    # Asked outright, a small model starts a procedure for any question on its subject.
    fields = {"wants": one_of("action", "information"), "storyline": one_of(NONE, *openings)}
    answer = await counsel.ask(question("storyline", situation, fields, openings=openings, no_fit=NONE))
    slug, text = read_word(answer, "storyline"), situation.request
    if slug not in (NONE, *openings):
        return Routing(route="answer", readable=False)
    action = odds_of(answer, "wants", "action", ("information",))
    if action is not None and hesitant(action) and asks(text) and not statements(text):
        action -= MERE_QUESTION
    if action is not None and action < 0:
        return Routing(route="answer")
    fits = {each: odds_of(answer, "storyline", each, (NONE,), besides=openings) or 0 for each in openings}
    best = max(fits, key=fits.__getitem__)
    if hesitant(fits[best]) and (rows := await counsel.compare([text], [*openings.values()])):
        for each, likeness in zip(openings, rows[0], strict=True):
            fits[each] += OPENING_WEIGHT * (likeness - OPENING)
        best = max(fits, key=fits.__getitem__)
        slug = best if fits[best] > 0 else NONE
    return Routing(route="answer") if slug == NONE else Routing(route="storyline", storyline=slug)
