"""What a message is like: the signs, drawn from an embedding model, that correct a hesitant answer."""

import re
from collections.abc import Sequence
from importlib.resources import files

import yaml

from planning.agents.members import Member
from planning.decisions.counsel import Counsel

LANDMARKS: dict[str, list[str]] = yaml.safe_load(
    files("planning.decisions").joinpath("landmarks.yaml").read_bytes()
)
MOST_PARTS = 12
#: From here on, two phrases name much the same subject.
SAME_SUBJECT = 0.45
#: Below this, a member's skills have nothing to do with a text.
ANY_FIT = 0.25

_CLAUSE_END = re.compile(r"[.!?;:,]+\s+|\n|\s(?:and|then|but|so|und|y|et|e|oraz)\s")
_PHRASE_END = re.compile(r"[.,;:]|\s(?:and|or|with|for|about)\s")
_NAME_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_-]")


def clauses(text: str, *, least_words: int = 1, most: int | None = MOST_PARTS) -> list[str]:
    parts = (part.strip() for part in _CLAUSE_END.split(text))
    return [part for part in parts if len(part.split()) >= least_words][:most]


def profile(member: Member) -> str:
    return f"{_NAME_JOINT.sub(' ', member.name)}: {'; '.join(map(str, member.skills))}"


async def nearest(counsel: Counsel, said: Sequence[str], known: Sequence[str]) -> list[float] | None:
    """For each of `said`, its likeness to the nearest of `known`."""
    rows = await counsel.compare(said, known)
    return [max(row) for row in rows] if rows else None


async def subject_fit(
    counsel: Counsel, text: str, remit: str, *, also: Sequence[str] = ()
) -> tuple[float, float] | None:
    """How near the text is to the remit, or to one of `also`, and how near to any other common subject."""
    phrases = [remit, *filter(None, map(str.strip, _PHRASE_END.split(remit)))][: 2 * MOST_PARTS]
    subjects = LANDMARKS["subjects"]
    # A remit in a language that the model lacks would seem far from every message.
    if (overlaps := await counsel.compare(phrases, subjects)) is None:
        return None
    others = [each for at, each in enumerate(subjects) if max(row[at] for row in overlaps) < SAME_SUBJECT]
    if (rows := await counsel.compare([text], [*others, *phrases, *also])) is None:
        return None
    return max(rows[0][len(others) :]), max(rows[0][: len(others)], default=0)
