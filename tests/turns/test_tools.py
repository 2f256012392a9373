"""Model members calling tools on a real MCP server, and signed calls to services."""

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.api import until
from tests.support.team import purpose, script, step

pytestmark = pytest.mark.both_modes


def choosing(*names):
    return [{"tool": name} for name in (*names, "(none)")]


def test_a_member_looks_up_freely_and_orders_only_what_was_approved(chat, model, tools):
    order = {"item": "ink", "quantity": 2}
    model.script = script(
        tool=choosing("look_up", "place_order"), arguments=[{"item": "ink"}, order], chat="Bought"
    )
    chat.submit(step("a", member="buyer"))
    assert chat.card("approval")["payload"] == {"tool": "place_order", "arguments": order}
    assert [name for name, _ in tools.calls] == ["look_up"]
    chat.answer("approval", accept=True)
    assert chat.replies() == ["Bought"]
    assert tools.calls[1:] == [("place_order", order)]
    assert all(
        part in model.calls[-1].text
        for part in ("ink costs 5", "ordered 2 ink", "Orders supplies", "Get me ink")
    )


def test_rounds_are_limited(api, model, tools):
    model.script = script(
        tool={"tool": "look_up"}, arguments=[{"item": each} for each in "abc"], chat="Enough"
    )
    chat = api.chat("patient")
    chat.submit(step("a", member="buyer"))
    assert (chat.replies(), len(tools.calls)) == (["Enough"], 2)


def test_the_same_call_is_not_made_twice_and_a_tools_error_reaches_the_model(chat, model, tools):
    model.script = script(tool={"tool": "broken"}, arguments={"json": "{}"}, chat="It is broken")
    chat.submit(step("a", member="buyer"))
    assert (chat.replies(), len(tools.calls)) == (["It is broken"], 1)
    assert "returned: Error:" in model.calls[-1].text


def test_a_tool_that_times_out_is_never_called_again(api, model, tools):
    model.script = script(tool={"tool": "slow"}, arguments={"json": "{}"})
    chat = api.chat("hasty")
    chat.submit(step("a", member="buyer"))
    assert "Outcome unknown" in chat.replies()[0]
    assert len(tools.calls) == 1


@pytest.mark.parametrize(("tenant", "member"), [("walled", "buyer"), ("acme", "misspelt")])
def test_no_tool_is_offered_from_a_private_address_or_with_its_approval_misspelt(
    deployment, model, tools, tenant, member
):
    chat = deployment.api(tenant).chat()
    chat.submit(step("a", member=member))
    chat.replies()
    assert (chat.plan()["steps"][0]["status"], [purpose(call) for call in model.calls], tools.calls) == (
        "failed",
        [],
        [],
    )


def test_a_service_can_verify_whose_call_it_is(deployment, chat, service):
    chat.submit(step("a"))
    (visit,) = until(lambda: service.visits)
    own, other = (
        Webhook(deployment.run("signing_secret", slug).stdout.strip()) for slug in ("acme", "backed")
    )
    assert own.verify(visit.content, visit.headers) == visit.body
    with pytest.raises(WebhookVerificationError):
        other.verify(visit.content, visit.headers)
