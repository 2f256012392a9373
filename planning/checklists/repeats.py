"""Tells when a reply asks for something that the user has already given."""

import re
from collections.abc import Sequence

from planning.checklists.sentences import sentences
from planning.checklists.spelling import fold
from planning.knowledge.terms import terms

_ASKING = re.compile(r"\?|\b(?:please|provide|tell me|let me know|need your|bitte)\b")


def asks_again(reply: str, known: Sequence[tuple[str, str]], lacking: Sequence[str]) -> bool:
    """`known` holds labels with their values. A sentence that has the value too only refers to it."""
    wanted = [set(terms(label)) for label in lacking]
    given = [(set(terms(label)), fold(value)) for label, value in known]
    # "Name" is not asked again by a question for "Company name".
    given = [(label, value) for label, value in given if label and not any(label <= each for each in wanted)]
    for start, end in sentences(reply):
        sentence = fold(reply[start:end])
        said = set(terms(sentence))
        if _ASKING.search(sentence) and any(
            label <= said and value not in sentence for label, value in given
        ):
            return True
    return False
