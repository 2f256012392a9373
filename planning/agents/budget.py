"""The most runs that one turn of a team can take."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from pydantic import BaseModel, computed_field

from planning.agents.settings import MAX_RUNS, Settings
from planning.agents.spec import AgentSpec

ROUTING_ATTEMPTS = 2
USUAL = Settings()
LEAST = {"max_steps": 1, "max_passes": 1, "retries": 0, "draft_retries": 0, "replans": 0}


class Cost(BaseModel, frozen=True):
    what: str
    runs: int
    #: The settings that would lower it.
    settings: tuple[str, ...]


class WorstCase(BaseModel, frozen=True):
    items: tuple[Cost, ...]
    limit: int
    #: Over the limit: changes of settings, each of which brings the total within it.
    fixes: tuple[dict[str, int | str], ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> int:
        return sum(item.runs for item in self.items)


def worst_case(settings: Settings) -> WorstCase:
    case = _itemised(settings)
    return (
        case.model_copy(update={"fixes": tuple(_fixes(settings, case))}) if case.total > case.limit else case
    )


def _fixes(settings: Settings, case: WorstCase) -> Iterator[dict[str, int | str]]:
    def fits(change: Mapping[str, int | str]) -> bool:
        return _itemised(settings.model_copy(update=change)).total <= case.limit

    def lower(name: str) -> Sequence[int | str]:
        return (
            [""] if name == "composition_prompt" else range(getattr(settings, name) - 1, LEAST[name] - 1, -1)
        )

    named = dict.fromkeys(name for item in case.items if item.runs for name in item.settings)
    alone = [
        change for name in named for change in islice(filter(fits, ({name: each} for each in lower(name))), 1)
    ]
    yield from alone
    changed = {name: usual for name in named if (usual := getattr(USUAL, name)) < getattr(settings, name)}
    if not alone and fits(changed):
        yield changed
    if case.total <= MAX_RUNS:
        yield {"max_runs": case.total}


def _itemised(settings: Settings) -> WorstCase:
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
    return _itemised(settings).total
