"""The counsel that a live turn's decisions take: the tenant's model, and the embedding model."""

from functools import partial

from execution.driving.workbench import Workbench
from planning.decisions.counsel import Counsel
from planning.similarity.loading import similarity
from tenants.vocabulary import ModelRole


def counsel_of(bench: Workbench, agent: str, role: ModelRole = "quick") -> Counsel:
    return Counsel(partial(bench.ask, role, agent=agent), similarity().compare)
