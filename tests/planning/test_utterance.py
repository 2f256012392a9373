"""Commands, questions, promises and evidence are told apart without a model."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from planning.checklists.items import Item
from planning.checklists.utterance import asks, control, hints_at_control, locate, statements, yes_or_no

NAME = Item(id="name", label="Full name")
PASSPORT = Item(id="passport", label="Passport number")
DATE, NUMBER, EMAIL = (Item(id="x", label="X", type=type) for type in ("date", "number", "email"))
TIER = Item(id="tier", label="Gold or Gold Plus", type="choice", options=("Gold", "Gold Plus"))
YES_NO = Item(id="insured", label="Insured", type="choice", options=("Yes", "No"))


def cases(table):
    return [(text, expected) for expected, texts in table.items() for text in texts.split(" | ")]


@pytest.mark.parametrize(
    ("text", "command"),
    cases(
        {
            "skip": "skip this one | Can we skip that? | überspringen | Bitte diese Frage überspringen",
            "back": "please go back | take me back a step | go back to the previous step | Zurück! | back",
            "leave": "I want to leave the plan | cancel | abbrechen | Ich will den Plan verlassen | stop it",
            None: "the back panel is broken | the back | don't skip | what if I cancel? | can I cancel?"
            " | leave it | cancel my order | nicht abbrechen | I'm back | the previous one | please",
        }
    ),
)
def test_only_a_whole_message_is_a_command(text, command):
    assert control(text) == command


@pytest.mark.parametrize(
    ("text", "hints"),
    cases(
        {
            True: "this is tedious, let's skip the boring part | can I cancel? | ich habe keine Lust mehr",
            False: "skip | the back panel is broken | don't skip | I want to cancel my order | Ada",
        }
    ),
)
def test_a_wish_for_a_command_is_noticed(text, hints):
    assert hints_at_control(text) is hints


@pytest.mark.parametrize(
    ("text", "answer"),
    cases(
        {
            True: "yes | yes please change it | Ja, bitte ändern | ok | go ahead | that's right",
            False: "no, keep it | nein | don't change it | keep the old one | ok, keep it | no thanks",
            None: "maybe | yes? | yes and no | no idea | no, change it | yes but to Bob | thanks",
        }
    ),
)
def test_a_confirmation_is_read(text, answer):
    assert yes_or_no(text) is answer


@pytest.mark.parametrize(
    "text",
    [
        "How much is gold",
        "Berlin, Germany?",
        "do I need a passport",
        "For gold, what is the price?",
        "Was kostet Gold",
        "Brauche ich einen Pass",
        "What if my name were Bob?",
    ],
)
def test_a_question_states_nothing(text):
    assert asks(text)
    assert statements(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "I'll send the passport tomorrow",
        "I\u2019ll upload the passport, the bill and the photo",
        "I'll send the passport and the bill tomorrow",
        "Ich reiche den Pass nach",
        "Den Pass schicke ich morgen.",
        "if my name were Bob, it would be easier",
        "I'd take gold, if it were cheaper",
        "Wenn ich Gold nehme, wird es teuer",
        "I don't have it yet",
        "no idea",
        "I will have the passport tomorrow",
        "Das weiß ich leider nicht",
    ],
)
def test_a_promise_a_supposition_or_a_lack_states_nothing(text):
    assert not asks(text)
    assert statements(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "I'll arrive on 3 May",
        "the company will be called Fern Ltd.",
        "We will provide consulting services",
        "We'll supply bread to hotels",
        "Dr. Ada Lovelace, 5 St. John St., ada.l@example.com",
        "Ich komme am 3. April 2026. Es sind 1.200,50 Euro.",
        "Will Turner",
        "Das Bein ist noch nicht montiert",
        "May 3, 2026",
        "When I opened the box the leg was broken",
        "It wobbles if you lean on it",
        "Der Tisch wackelt, wenn man sich anlehnt",
        "The table doesn't have any legs",
        "Wir liefern Brot nach Bonn",
        "My name is Ada, if that helps",
    ],
)
def test_a_statement_is_kept_whole(text):
    assert not asks(text)
    assert statements(text) == [text]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I'm Ada Lovelace, and I'll send the passport tomorrow", ["I'm Ada Lovelace"]),
        ("I'm Ada and I'll send it later", ["I'm Ada"]),
        ("It's Fern Ltd. What's next?", ["It's Fern Ltd."]),
        ("Ich heiße Ada, was kostet das?", ["Ich heiße Ada"]),
        ("Ada. Is that enough? I live in Bonn", ["Ada.", "I live in Bonn"]),
        ("I don't have the bill but my name is Ada", ["but my name is Ada"]),
        ("I'll send the passport later, my name's Ada", ["my name's Ada"]),
    ],
)
def test_a_message_is_judged_by_clause(text, kept):
    assert statements(text) == kept


@pytest.mark.parametrize(
    ("quote", "text", "item", "found"),
    [
        ('"ada  lovelace."', "I'm Ada Lovelace, hello", NAME, "Ada Lovelace"),
        ("O'Neil", "it's O\u2019Neil", NAME, "O\u2019Neil"),
        ("Berlin", "not Bonn but Berlin", NAME, "Berlin"),
        ("US", "I live in the US", NAME, "US"),
        ("300", "it was 1,300 euros", NUMBER, "1,300"),
        ("300", "1 300", NUMBER, "1 300"),
        ("2", "about 2 million", NUMBER, "2 million"),
        ("5", "it is -5", NUMBER, "-5"),
        ("5", "3 to 5", NUMBER, "3 to 5"),
        ("5", "between 3 and 5", NUMBER, "3 and 5"),
        ("five", "twenty five", NUMBER, "twenty five"),
        ("April 2026", "on 3 April 2026", DATE, "3 April 2026"),
        ("3. April", "am 3. April 2026", DATE, "3. April 2026"),
        ("tomorrow", "a week from tomorrow", DATE, "week from tomorrow"),
        ("l@example.com", "ada.l@example.com.", EMAIL, "ada.l@example.com"),
        ("gold", "Gold Plus please", TIER, "Gold Plus"),
        ("yes", "Yes", YES_NO, "Yes"),
        ("Bob", "I'm Ada", NAME, None),
        ("Ada", "I'm from Canada", NAME, None),
        ("Ada", "I'm Adam", NAME, "Adam"),
        ("Berlin", "not Berlin", NAME, None),
        ("not Berlin", "not Berlin", NAME, None),
        ("Berlin", "Ich wohne nicht in Berlin", NAME, None),
        ("Bob", "Is Bob allowed?", NAME, None),
        ("the passport", "Here is the passport", PASSPORT, None),
        ("my name", "that's my name", NAME, None),
        ("ok thanks", "ok thanks", NAME, None),
        ("", "Ada", NAME, None),
    ],
)
def test_a_quote_is_traced_to_the_users_words(quote, text, item, found):
    assert locate(quote, text, item) == found


pieces = st.sampled_from(
    [*" ,.?\n-'ßİ\u0308", "Ada", " not ", "3", " May ", "2026", "Gold", " and I ", " if "]
)


@seed(3)
@settings(max_examples=1000, deadline=None)
@given(st.text() | st.lists(pieces).map("".join), st.data(), st.sampled_from([NAME, DATE, NUMBER, TIER]))
def test_evidence_is_always_verbatim_from_a_statement(text, data, item):
    stated = statements(text)
    assert all(statement and statement in text for statement in stated)
    found = locate(text[data.draw(st.slices(len(text)))].upper(), text, item)
    assert found is None or any(found and found in statement for statement in stated)
