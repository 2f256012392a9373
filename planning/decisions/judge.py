"""The judge: whether a message deserves the offer of a plan."""

from pydantic import BaseModel

from planning.decisions.answers import YES_OR_NO, question, read_yes_or_no
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, Prompt


class Scores(BaseModel, frozen=True):
    multi_step: float
    wants_guidance: float
    in_remit: float

    @property
    def deserve_offer(self) -> bool:
        return min(self.multi_step, self.wants_guidance, self.in_remit) > 0.5


def judge_prompt(situation: Situation) -> Prompt:
    return question("judge", situation, dict.fromkeys(Scores.model_fields, YES_OR_NO))


def read_scores(answer: Completion) -> Scores | None:
    answers = {name: read_yes_or_no(answer, name) for name in Scores.model_fields}
    return None if None in answers.values() else Scores.model_validate(answers)
