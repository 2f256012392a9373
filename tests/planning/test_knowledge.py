"""Passages are found, and a reply keeps to their figures."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from planning.knowledge.grounding import Grounder
from planning.knowledge.passages import Document, Library, Passage

UNKNOWN = "I don't know that."
PADDING = Document(title="History", text="\n\n".join(["Our founder loved oak and walnut. " * 12] * 10))
FEES = Passage("Fees", "Registration costs 300 euros and takes 3 to 5 days. A licence is €1,200. VAT is 19%.")
HOURS = Passage(
    "Hours", "We are open from 9 to 17. Parcels are collected behind the building within 14 days."
)
TABLE = Passage("Extras", "| Extra | EUR |\n|---|---|\n| Stamp | 45 |")


def grounded(*pieces, trusted="", said="", passages=(FEES, HOURS, TABLE)):
    grounder = Grounder(passages, trusted=trusted, said=said, unknown=UNKNOWN)
    shown = "".join(map(grounder.feed, pieces)) + grounder.finish()
    assert shown == grounder.text
    return grounder


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("when do you deliver?", "# Shop\n## Delivering\nOn weekdays."),
        ("Was kostet eine Rücksendung?", "# Shop\n## Rücksendungen\nSind gratis."),
        ("sundays", "# Shop\n## Closed on Sundays"),
    ],
)
def test_only_matching_passages_come_back_under_their_headings(query, text):
    shop = "# Shop\n## Delivering\nOn weekdays.\n## Rücksendungen\nSind gratis.\n## Closed on Sundays"
    assert Library([PADDING, Document(title="FAQ", text=shop)]).relevant(query) == [Passage("FAQ", text)]


def test_a_small_library_comes_back_whole_and_best_first():
    library = Library([Document(title="Hours", text="Nine to five."), Document(title="Fees", text="None.")])
    assert [passage.source for passage in library.relevant("fee")] == ["Fees", "Hours"]
    assert len(library.relevant("Öffnungszeiten")) == 2
    assert Library([]).relevant("fee") == []


def test_a_long_table_repeats_its_header():
    rows = "\n".join(f"| model{n} | {n} |" for n in range(300))
    library = Library([Document(title="Prices", text=f"| Model | EUR |\n|---|---|\n{rows}")])
    [passage] = library.relevant("model250")
    assert passage.text.startswith("| Model | EUR |\n|---|---|\n")
    assert "| model250 | 250 |" in passage.text


@pytest.mark.parametrize("text", ["oak " * 5000, "oak " + "x" * 5000, PADDING.text])
def test_passages_are_short_and_keep_to_the_budget(text):
    found = Library([Document(title="Wood", text=text)]).relevant("oak wood", budget=1300)
    assert 0 < sum(len(passage.text) for passage in found) <= 1300
    assert all(len(passage.text) <= 600 for passage in found)


@pytest.mark.parametrize("text", [" ", "a\0b", "x" * 500_001], ids=["blank", "nul", "long"])
def test_a_document_must_be_storable(text):
    with pytest.raises(ValidationError):
        Document(title="T", text=text)


@pytest.mark.parametrize(
    "reply",
    [
        "It costs **€300.00**.",
        "Das kostet 300,00 Euro, die Lizenz 1.200 €.",
        "That is three hundred euros plus 19 percent.",
        "We open at 9 am and close at 5 p.m. on weekdays.",
        "Wir haben 9-17 Uhr geöffnet, also bis 17:00.",
        "Allow 3\u20135 business days.",
        "Sie haben zwei Wochen Zeit.",
        "A stamp is 45 euros.",
        "1. Bring 2 photos for order A-778 on 3 April 2026.\n2. Sign.",
        "Have a nice day!",
        "Das ist Zimmer 12 am Markt.",
    ],
)
def test_a_supported_reply_is_untouched(reply):
    assert grounded(reply).text == reply


@pytest.mark.parametrize(
    "reply",
    [
        "It costs 350 euros.",
        "It costs $300.",
        "It costs EUR350.",
        "It costs 14 euros.",
        "It costs €1.20.",
        "It costs 19.00 euros.",
        "It takes 300 days.",
        "It takes 2 to 5 days.",
        "It takes a week.",
        "Das dauert drei Wochen.",
        "You get 10% off.",
        "We close at 6 pm.",
        "We close at 9 pm.",
        "Wir öffnen um 8.30 Uhr.",
        "Wir öffnen um acht Uhr.",
        "There is a 30-day guarantee.",
    ],
)
def test_an_invented_figure_is_replaced(reply):
    grounder = grounded(reply)
    assert (grounder.text, grounder.sources()) == (UNKNOWN, [])


def test_only_the_first_dropped_sentence_is_replaced():
    reply = "Hello. It is €7. Or €8. Goodbye."
    assert grounded(reply).text == f"Hello. {UNKNOWN} Goodbye."


def test_the_user_can_vouch_for_a_time_but_not_for_a_price():
    said = "Is it 50 euros at 8 pm for 6 days?"
    assert grounded("8 pm, for 6 days. It is €50.", said=said).text == f"8 pm, for 6 days. {UNKNOWN}"


@pytest.mark.parametrize("trusted", ["Budget: 50", '{"budget": 50, "n": 2}', "Charge 50 euros."])
def test_trusted_text_vouches_for_a_price(trusted):
    assert grounded("It is €50.", trusted=trusted).text == "It is €50."


def test_a_sentence_is_released_once_the_next_has_begun():
    grounder = Grounder([FEES], trusted="", said="", unknown=UNKNOWN)
    assert [grounder.feed(piece) for piece in ("It is €300", ". Any", "thing else")] == [
        "",
        "",
        "It is €300. ",
    ]


def test_the_sources_are_the_passages_drawn_on():
    reply = "It is €300. VAT is 19%. You collect parcels behind the building. Anything else?"
    assert grounded(reply).sources() == ["Fees", "Hours"]


tokens = st.sampled_from([*"  \n.!,-:€35", "300", " euros", "April", "Dr", "The", "p.m.", " days", ". ", "ß"])


@seed(4)
@settings(max_examples=800, deadline=None)
@given(st.lists(tokens | st.text(max_size=3), max_size=30))
def test_the_result_does_not_depend_on_the_pieces(pieces):
    reply = "".join(pieces)
    results = [grounded(*cut) for cut in ([reply], pieces, reply)]
    assert len({(result.text, *result.sources()) for result in results}) == 1
