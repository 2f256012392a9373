"""The judge: whether a message deserves the offer of a plan."""

from pydantic import BaseModel

from planning.decisions.answers import YES_OR_NO, question
from planning.decisions.counsel import Counsel
from planning.decisions.likeness import LANDMARKS, clauses, nearest, subject_fit
from planning.decisions.odds import hesitant, odds_of, probability
from planning.prompts.rendering import Situation

QUESTIONS = ("wants_guidance", "multi_step", "in_remit")
#: In log odds, as are the weights, which are per unit of likeness. An unwanted offer is the worse mistake.
CAUTION = 1.5
LOST_WEIGHT, LOST = 10, 0.35
FIT_WEIGHT, FIT = 15, 0.18


class Scores(BaseModel, frozen=True):
    multi_step: float
    wants_guidance: float
    in_remit: float

    @property
    def deserve_offer(self) -> bool:
        return min(self.multi_step, self.wants_guidance, self.in_remit) > 0.5


async def judge(counsel: Counsel, situation: Situation) -> Scores | None:
    """None if the answer is unreadable."""
    answer = await counsel.ask(question("judge", situation, dict.fromkeys(QUESTIONS, YES_OR_NO)))
    guidance, steps, remit = (odds_of(answer, name, "yes", ("no",)) for name in QUESTIONS)
    if guidance is None or steps is None or remit is None:
        return None
    text, job = situation.request, situation.agent.remit
    if hesitant(guidance):
        lost = await nearest(counsel, [text, *clauses(text, least_words=2)], LANDMARKS["lost"])
        correction = LOST_WEIGHT * (max(lost) - LOST) - CAUTION if lost else -CAUTION / 2
        guidance += correction
        # Its second answer follows from its first, right or wrong.
        steps = guidance if hesitant(steps) else steps
    if job and hesitant(remit) and (fit := await subject_fit(counsel, subject_of(situation), job)):
        inside, outside = fit
        remit = remit / 2 + FIT_WEIGHT * (2 * inside - outside - FIT)
    return Scores(
        multi_step=probability(steps), wants_guidance=probability(guidance), in_remit=probability(remit)
    )


def subject_of(situation: Situation) -> str:
    """A bare "I'm lost, please guide me" says what with only in the message before it."""
    before = (line.text for line in situation.history[-2:] if line.role == "user")
    return "\n".join((*before, situation.request))
