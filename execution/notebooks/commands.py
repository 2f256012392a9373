"""What a project tells the notebook plan whose cells it builds and runs."""

from dataclasses import dataclass

from execution.core.vocabulary import Command
from execution.projects.events import CellSettled, JobOutcome


@dataclass(frozen=True)
class FollowStart(Command):
    step: str


@dataclass(frozen=True)
class FollowResult(Command):
    step: str
    result: CellSettled


@dataclass(frozen=True)
class FollowBuild(Command):
    pass


@dataclass(frozen=True)
class FollowEnd(Command):
    outcome: JobOutcome


Following = FollowStart | FollowResult | FollowBuild | FollowEnd
