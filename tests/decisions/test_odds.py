"""Reading how sure a model was, however its tokeniser cut the answer."""

import math

import pytest

from planning.decisions.odds import certainty, odds_of
from tenants.gateway.calls import Completion, Token


def answer(*pieces):
    """A piece is a token's text, or its rivals' probabilities with its own first."""
    chances = [each if isinstance(each, dict) else {each: 1} for each in pieces]
    tokens = [Token(next(iter(each)), {text: math.log(p) for text, p in each.items()}) for each in chances]
    return Completion("".join(token.text for token in tokens), "stop", None, tuple(tokens))


@pytest.mark.parametrize(
    ("pieces", "ratio"),
    [
        (['{"a":"', {"yes": 0.6, "no": 0.2, "x": 0.01}, '"}'], 3),
        (['{"a": "', {"yes": 0.3, "Yes": 0.3, " no": 0.1, "x": 0.01}, '"}'], 6),
        (['{"a":', {' "yes': 0.6, ' "no': 0.3, " no": 0.05}, '"}'], 2),
        (['{"a":"', {'no"}': 0.8, "y": 0.1, "nothing": 0.05}], 1 / 8),
        (['{"a":"', {"yes": 0.9, "x": 0.001}, '"}'], 900),
        (['{"b":"', {"no": 0.9, "yes": 0.1}, '","a":"', {"yes": 0.5, "no": 0.25}, '"}'], 2),
    ],
    ids=["plain", "spellings add up", "with the quote", "cut short", "no rival in sight", "second field"],
)
def test_odds_come_from_the_first_token_of_the_value(pieces, ratio):
    assert odds_of(answer(*pieces), "a", "yes", ["no"]) == pytest.approx(math.log(ratio))


@pytest.mark.parametrize(("word", "odds"), [("yes", math.inf), ("No", -math.inf), ("maybe", None)])
def test_without_rivals_a_model_is_taken_at_its_word(word, odds):
    assert odds_of(answer('{"a":"', word, '"}'), "a", "yes", ["no"]) == odds


def test_an_unreadable_answer_has_no_odds_whatever_its_tokens_say():
    assert odds_of(answer('{"a":"', {"yes": 0.6, "no": 0.2}), "a", "yes", ["no"]) is None
    assert odds_of(answer('{"a":"', {"maybe": 0.6, "yes": 0.2}, '"}'), "a", "yes", ["no"]) is None


def test_certainty_covers_every_token_of_a_value():
    drafted = answer('[{"m":"', {"book": 0.5}, {"_room": 0.5}, '"},{"m":"', {"mail": 0.9}, '"}]')
    assert [certainty(drafted, "m", number) for number in range(3)] == pytest.approx([0.25, 0.9, 1])
