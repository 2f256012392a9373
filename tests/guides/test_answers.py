"""A guide's direct answers: grounded, within the remit, and in the conversation's language."""

import pytest

from tests.support.team import purpose

pytestmark = pytest.mark.both_modes


def test_an_answer_gets_the_passages_and_names_its_source(api, model, answers):
    answers(chat="It costs 300 euros.")
    chat = api.chat("desk")
    with chat.listen() as socket:
        chat.say("What does registration cost?")
        assert socket.reply()["text"] == "It costs 300 euros.\n\nSource: Prices"
    assert "".join(delta["text"] for delta in socket.seen("delta")) == "It costs 300 euros.\n\nSource: Prices"
    assert "Registration costs 300 euros." in next(call for call in model.calls if call.stream).system
    assert chat.state()["plans"] == []


def test_an_invented_price_is_never_shown_even_while_streaming(api, answers):
    answers(chat="Gladly. The express service costs 99 euros. Anything else?")
    chat = api.chat("desk")
    with chat.listen() as socket:
        chat.say("Is express 99 euros?")
        assert "I don't know that" in socket.reply()["text"]
    assert "99" not in "".join(delta["text"] for delta in socket.seen("delta"))


@pytest.mark.parametrize(
    ("tenant", "locale", "refusal"), [("acme", "de-AT", "nicht helfen"), ("backed", None, "outside what")]
)
def test_the_engine_refuses_what_is_outside_the_remit_on_every_tier(
    deployment, model, answers, tenant, locale, refusal
):
    answers(remit={"subject": "weddings", "fit": "unrelated"})
    chat = deployment.api(tenant).chat("desk", locale=locale)
    assert refusal in chat.ask("Make a plan for my wedding")
    assert [purpose(call) for call in model.calls] == ["remit"]
