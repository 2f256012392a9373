"""An agent's limits and switches. The titles and descriptions are what its settings page shows."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tenants.fields import Closed, Prose

MAX_RUNS = 10_000
Temperature = Annotated[float, Field(ge=0, le=2)]


class Settings(Closed):
    max_steps: int = Field(
        10,
        ge=1,
        le=500,
        title="Largest plan",
        description="The most steps that a drafted plan may have. A larger draft is refused whole.",
    )
    max_depth: int = Field(
        5,
        ge=1,
        le=500,
        title="Longest chain of dependent steps",
        description="The most steps that may wait for one another in a row.",
    )
    max_parallel: int = Field(
        8,
        ge=1,
        le=500,
        title="Run at the same time",
        description="How many steps of one plan may run at once.",
    )
    max_runs: int = Field(
        40,
        ge=1,
        le=MAX_RUNS,
        title="Turn budget",
        description="The most runs that one turn may take. Each decision, draft and attempt is a run.",
    )
    retries: int = Field(
        1,
        ge=0,
        le=10,
        title="Retries of a step",
        description="Further attempts after a step fails, where that is safe.",
    )
    draft_retries: int = Field(
        1,
        ge=0,
        le=5,
        title="Retries of a draft",
        description="How often the planning model may correct an invalid plan.",
    )
    repairs: int = Field(
        2, ge=0, le=5, title="Repairs of a cell", description="Attempts to mend a notebook cell that failed."
    )
    replans: int = Field(
        0, ge=0, le=5, title="Re-plans", description="How often a turn may plan again around a failed step."
    )
    max_passes: int = Field(
        1,
        ge=1,
        le=20,
        title="Passes of a repeating step",
        description="Above 1, the planner may have a step repeat until its result is good enough.",
    )
    max_tool_rounds: int = Field(
        5,
        ge=1,
        le=50,
        title="Tool calls in a step",
        description="How many tools a member may call in one pass.",
    )
    draft_conditions: bool = Field(
        False,
        title="Let the planner write conditions",
        description="A step can then depend on what an earlier one found. Small models do this badly.",
    )
    review_plans: bool = Field(
        False,
        title="Review plans before they run",
        description="The user sees each plan, and executes, revises or discards it.",
    )
    when_unattended: Literal["wait", "skip", "fail"] = Field(
        "wait",
        title="When nobody is available to approve",
        description="What becomes of a step that needs approval in a turn marked as unattended.",
    )
    approval_deadline: float | None = Field(
        None,
        gt=0,
        le=365 * 86_400,
        title="Approval deadline",
        description="Seconds after which silence counts as a refusal.",
    )
    step_timeout: float = Field(
        300, gt=0, le=3600, title="Time for a step", description="Seconds that one call to a member may take."
    )
    max_tokens: int = Field(
        2048,
        ge=16,
        le=64_000,
        title="Longest answer",
        description="Tokens in a model's answer. One that is cut off is marked so.",
    )
    quick_temperature: Temperature = Field(
        0.1,
        title="Temperature for quick decisions",
        description="Higher values make decisions less predictable.",
    )
    planning_temperature: Temperature = Field(
        0.1,
        title="Temperature for planning",
        description="Higher values give more varied plans, and more invalid ones.",
    )
    composition_prompt: Prose = Field(
        "",
        title="Composition prompt",
        description="How the chat model should write one answer from the steps' results. "
        "Without one, the results are shown as they are.",
    )

    @model_validator(mode="after")
    def _runs_only_what_was_reviewed(self) -> Self:
        if self.review_plans and self.replans:
            raise ValueError(
                "With review_plans, replans must be 0: a re-plan would run steps that nobody saw"
            )
        return self
