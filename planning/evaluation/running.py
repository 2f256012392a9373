"""Runs cases against an endpoint, one at a time so that each one's time is its own."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass

from planning.decisions.answers import read_object
from planning.decisions.counsel import Ask, Counsel
from planning.evaluation.baseline import predict_plainly
from planning.evaluation.cases import Case, PlanCase
from planning.evaluation.predictions import predict
from planning.evaluation.scores import Result
from planning.similarity.loading import similarity
from tenants.gateway.calls import Completion, ModelError, Prompt
from tenants.gateway.trial import trial_of
from tenants.models import Endpoint

TIMEOUTS_IN_A_ROW = 3


def sample_of(cases: Sequence[Case], size: int | None, *, seed: int = 0) -> list[Case]:
    """The same for the same seed, so that two runs can be compared. A smaller one is part of a larger."""
    order = random.Random(seed).sample(range(len(cases)), len(cases))
    return [cases[at] for at in sorted(order[:size])]


@dataclass
class _Watch:
    """Sees what the decisions hide, since a live turn must go on without an answer."""

    _ask: Ask
    asked: bool = False
    usable: bool = True
    error: ModelError | None = None
    waited: float = 0

    async def ask(self, prompt: Prompt) -> Completion:
        self.asked, self.usable = True, False
        try:
            answer = await self._ask(prompt)
        except ModelError as error:
            self.error = error
            raise
        self.usable = read_object(answer) is not None
        return answer

    async def compare(self, said: Sequence[str], known: Sequence[str]) -> list[list[float]] | None:
        # A turn would go on without it, but scores must not depend on the speed of a download.
        started = time.monotonic()
        await asyncio.to_thread(similarity().wait)
        self.waited += time.monotonic() - started
        return await similarity().compare(said, known)


async def run_cases(
    endpoint: Endpoint, cases: Sequence[Case], *, baseline: bool = False
) -> AsyncGenerator[Result]:
    """One agent's cases run together, for the server's cache. Raises `ModelError` if it keeps timing out."""
    timeouts = 0
    async with trial_of(endpoint) as ask:
        for case in sorted(cases, key=lambda case: case.agent.model_dump_json()):
            watch, started = _Watch(ask), time.monotonic()
            try:
                predicted = await (predict_plainly if baseline else predict)(
                    Counsel(watch.ask, watch.compare), case
                )
            except ModelError:
                predicted = None
            seconds = round(time.monotonic() - started - watch.waited, 3)
            # A draft is validated, and stands even if a later question about it gets no answer.
            usable = watch.usable or isinstance(case, PlanCase)
            yield Result(case, predicted if usable else None, seconds, watch.asked, str(watch.error or ""))
            timeouts = timeouts + 1 if watch.error and watch.error.failure == "timeout" else 0
            if watch.error and timeouts == TIMEOUTS_IN_A_ROW:
                raise watch.error
