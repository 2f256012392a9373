"""The most runs that one turn of a team can take."""

from functools import lru_cache

from pydantic import BaseModel, computed_field

from planning.agents.spec import AgentSpec, Settings

ROUTING_ATTEMPTS = 2


class Cost(BaseModel, frozen=True):
    what: str
    runs: int
    #: The settings that would lower it.
    settings: tuple[str, ...]


class WorstCase(BaseModel, frozen=True):
    items: tuple[Cost, ...]
    limit: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> int:
        return sum(item.runs for item in self.items)


def worst_case(settings: Settings) -> WorstCase:
    """It counts a fallback model's draft, since the operator can assign one at any moment."""
    plans = 1 + settings.replans
    steps = plans * settings.max_steps
    costs = {
        "routing": (ROUTING_ATTEMPTS, ()),
        "drafts": (plans * (2 + settings.draft_retries), ("draft_retries", "replans")),
        "conditions": (steps, ("max_steps", "replans")),
        "steps": (steps, ("max_steps", "replans")),
        "retries": (steps * settings.retries, ("retries", "max_steps", "replans")),
        # Each further pass is a question and then an attempt.
        "passes": (steps * 2 * (settings.max_passes - 1), ("max_passes", "max_steps", "replans")),
        "composition": (int(bool(settings.composition_prompt)), ("composition_prompt",)),
    }
    items = (Cost(what=what, runs=runs, settings=names) for what, (runs, names) in costs.items())
    return WorstCase(items=tuple(items), limit=settings.max_runs)


def turn_budget(agent: AgentSpec) -> int:
    """Work that a crash repeats is paid for again, so without this cap a turn could exceed its worst case."""
    settings = agent.settings
    return min(settings.max_runs, _total(settings)) if agent.kind == "team" else settings.max_runs


@lru_cache(maxsize=1024)
def _total(settings: Settings) -> int:
    return worst_case(settings).total
