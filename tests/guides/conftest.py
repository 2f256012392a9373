import pytest

from tests.support.guides import USUAL
from tests.support.team import script


@pytest.fixture
def answers(model):
    """Sets what the model answers, by purpose, over the usual answers."""

    def set_answers(**changes):
        model.script = script(**USUAL | changes)

    set_answers()
    return set_answers
