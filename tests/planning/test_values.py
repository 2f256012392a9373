"""Ordinary spellings are read, and doubtful ones are refused."""

from datetime import date

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from planning.checklists.doubts import Unclear
from planning.checklists.items import Item
from planning.checklists.values import read_value, same, shown

TEXT, DATE, NUMBER, EMAIL = (Item(id="x", label="X", type=t) for t in ("text", "date", "number", "email"))
TIER = Item(id="x", label="X", type="choice", options=("Gold", "Gold Plus", "Café", "München", "C", "C++"))
YES_NO = Item(id="x", label="X", type="choice", options=("Yes", "No"))
locales = st.sampled_from(
    [None, "en", "en-GB", "en-US", "en-IN", "de", "de_CH", "de-AT", "xx-YY", "", "de-XX"]
)


def read(item, text, locale=None):
    return read_value(item, text, locale=locale, today=date(2026, 4, 2))


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("2026-04-03", None),
        ("2026-04-03T10:00", None),
        ("on the 3rd of April 2026", None),
        ("Friday, April 3, 2026 at 10:30", None),
        ("the third of April, 2026", None),
        ("3-Apr-2026", None),
        ("am 3. April 2026", "de"),
        ("am dritten April 2026", "de"),
        ("3.4.2026", "de_CH"),
        ("03/04/2026", "en-GB"),
        ("04/03/2026", "en-US"),
        ("tomorrow", None),
        ("morgen früh", "de"),
    ],
)
def test_a_date_is_read(text, locale):
    assert read(DATE, text, locale) == "2026-04-03"


@pytest.mark.parametrize(
    ("item", "text", "locale", "value"),
    [
        (DATE, "13/04/2026", None, "2026-04-13"),
        (DATE, "04/04/2026", None, "2026-04-04"),
        (DATE, "1. März 2026", "de", "2026-03-01"),
        (DATE, "twenty-first of May 2026", None, "2026-05-21"),
        (DATE, "the day before yesterday", None, "2026-03-31"),
        (DATE, "heute Morgen", "de", "2026-04-02"),
        (NUMBER, "about 1.200 Euro", "de", 1200),
        (NUMBER, "1.200", "en", 1.2),
        (NUMBER, "25,000", None, 25000),
        (NUMBER, "12.500 euros", None, 12500),
        (NUMBER, "$1,234.50", "de", 1234.5),
        (NUMBER, "1 234 567", None, 1234567),
        (NUMBER, "CHF 1'200.-", "de_CH", 1200),
        (NUMBER, "EUR300", None, 300),
        (NUMBER, "0,125", None, 0.125),
        (NUMBER, ".5", None, 0.5),
        (NUMBER, "-€5", None, -5),
        (NUMBER, "minus drei", "de", -3),
        (NUMBER, "5k", None, 5000),
        (NUMBER, "5 kg", None, 5),
        (NUMBER, "€5m", None, 5_000_000),
        (NUMBER, "2 million", None, 2_000_000),
        (NUMBER, "1,5 Mio.", "de", 1_500_000),
        (NUMBER, "twenty-five", None, 25),
        (NUMBER, "two hundred and six", None, 206),
        (NUMBER, "a thousand", None, 1000),
        (NUMBER, "zweihundertfünfunddreißig", "de", 235),
        (NUMBER, "eine Person", "de", 1),
        (NUMBER, "ein Tisch für 300 Euro", "de", 300),
        (EMAIL, "It's <Ada.L+x@example.co.uk>.", None, "Ada.L+x@example.co.uk"),
        (TIER, "gold, I think", None, "Gold"),
        (TIER, "GOLD-plus", None, "Gold Plus"),
        (TIER, "not gold, the cafe one", None, "Café"),
        (TIER, "Muenchen", "de", "München"),
        (TIER, "c++ please", None, "C++"),
        (YES_NO, "ja, gerne", "de", "Yes"),
        (YES_NO, "nope", None, "No"),
        (YES_NO, "yes, no problem", None, "Yes"),
        (YES_NO, "No it is not", None, "No"),
        (YES_NO, "nein, habe ich nicht", "de", "No"),
        (TEXT, "  Ada ", None, "Ada"),
    ],
)
def test_a_value_is_read(item, text, locale, value):
    found = read(item, text, locale)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("item", "doubt", "texts"),
    [
        (TEXT, "empty", [" \n"]),
        (DATE, "not_a_date", ["soon", "31 February 2026", "2026-13-01", "a week from today", "Guten Morgen"]),
        (DATE, "incomplete_date", ["April 2026", "3 April", "3 April 26", "03/04/26", "3.4.", "2026"]),
        (DATE, "ambiguous_date", ["today or tomorrow", "3-5 May 2026", "3 May or 4 June 2026"]),
        (NUMBER, "not_a_number", ["lots", "1/2", "1½", "half a million", "a few hundred", "ein paar", "nan"]),
        (NUMBER, "not_a_number", ["1e9", "9" * 17, "1,2,3", "AB12", "nineteen ninety", "eine Frage"]),
        (NUMBER, "ambiguous_number", ["3-5", "3 or 4", "5m", "more than 5", "2 hundred thousand 5"]),
        (EMAIL, "not_an_email", ["ada", "ada@example", "a@@example.com", "a@example.com b@example.com"]),
        (TIER, "not_an_option", ["golden", "not gold", "I don't want gold", "kein Gold", "Gold or Café"]),
        (YES_NO, "not_an_option", ["no idea", "not sure", "yes and no", "ok maybe"]),
    ],
)
def test_a_doubtful_answer_is_refused(item, doubt, texts):
    for text in texts:
        with pytest.raises(Unclear) as caught:
            pytest.fail(f"{text} was read as {read(item, text)}")
        assert (text, caught.value.doubt) == (text, doubt)


@pytest.mark.parametrize(
    ("item", "text", "locale", "readings"),
    [
        (DATE, "03/04/2026", None, {"2026-04-03", "2026-03-04"}),
        (DATE, "03/04/2026", "en", {"2026-04-03", "2026-03-04"}),
        (DATE, "03/04/2026", "xx", {"2026-04-03", "2026-03-04"}),
        (NUMBER, "1,234", None, {1234, 1.234}),
    ],
)
def test_the_rival_readings_are_named(item, text, locale, readings):
    with pytest.raises(Unclear) as caught:
        read(item, text, locale)
    assert set(caught.value.readings) == readings


def test_a_value_is_shown_as_the_locale_writes_it():
    dates = [shown(DATE, "2026-04-03", locale) for locale in (None, "de", "en-US")]
    assert dates == ["3 April 2026", "3. April 2026", "April 3, 2026"]
    assert [shown(NUMBER, 1234.5, locale) for locale in (None, "de", "en")] == [
        "1234.5",
        "1.234,5",
        "1,234.5",
    ]


@pytest.mark.parametrize(
    ("item", "a", "b", "expected"),
    [
        (TEXT, "Ada", "ada lovelace", True),
        (TEXT, "Müller", "Mueller", True),
        (TEXT, "AB-12", "ab12", True),
        (TEXT, "Fern Road", "12 Fern Road", True),
        (TEXT, "AB12", "AB123", False),
        (TEXT, "AB-12", "AB-12-3", False),
        (TEXT, "Ada Byron", "Ada Lovelace", False),
        (TEXT, "damaged", "not damaged", False),
        (NUMBER, 5, 5.0, True),
        (NUMBER, 5, 50, False),
        (EMAIL, "A@example.com", "a@example.com", True),
        (TIER, "Gold", "Gold Plus", False),
    ],
)
def test_two_answers_are_compared_as_a_person_would(item, a, b, expected):
    assert same(item, a, b) is same(item, b, a) is expected


fragments = st.sampled_from(
    [*"0123456789 .,-/'@€ß²٣", "2026", "May", "ein", "und", "hundred", "k", "first", "no"]
)


@seed(1)
@settings(max_examples=1500, deadline=None)
@given(
    st.sampled_from([TEXT, DATE, NUMBER, EMAIL, TIER, YES_NO]),
    st.text() | st.lists(fragments).map("".join),
    locales | st.text(max_size=8),
)
def test_any_text_is_either_unclear_or_a_value_that_can_be_shown(item, text, locale):
    try:
        value = read(item, text, locale)
    except Unclear:
        return
    assert shown(item, value, locale)


@seed(2)
@settings(max_examples=500, deadline=None)
@given(st.dates(date(1000, 1, 1)), st.integers(-(10**15), 10**15), st.floats(-1e9, 1e9), locales)
def test_what_is_shown_reads_back(day, whole, fraction, locale):
    for item, value in [(DATE, day.isoformat()), (NUMBER, whole), (NUMBER, round(fraction, 3))]:
        assert read(item, shown(item, value, locale), locale) == value
