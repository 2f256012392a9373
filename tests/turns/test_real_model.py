"""The wiring, on a real model. It is far too small to be right, so only the mechanics are checked."""

import pytest

from tests.support.services import tiny_model
from tests.support.team import step


@pytest.mark.timeout(900)
def test_a_turn_and_a_plan_run_on_the_135m_model(deployment, monkeypatch):
    # The model's threads spin while they wait for each other, and other tests share the cores.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    members = [{"name": "poet", "skills": ["Writes poems"]}, {"name": "critic", "skills": ["Reviews poems"]}]
    settings = {"max_tokens": 24, "max_steps": 2, "composition_prompt": "Answer briefly."}
    with tiny_model() as model:
        agent = {"slug": "team", "kind": "team", "members": members, "settings": settings}
        deployment.apply(
            {
                "endpoints": [
                    {"name": "tiny", "api": "ollama", "base_url": model.base_url, "model": model.name}
                ],
                "tenants": [
                    {
                        "slug": "tiny",
                        "agents": [agent],
                        "models": dict.fromkeys(("chat", "quick", "planning"), "tiny"),
                    }
                ],
            }
        )
        chat = deployment.api("tiny").chat()
        chat.say("Write a poem about rain, then review it.")
        chat.replies(seconds=240)
        (routed,) = chat.events("routed", of_plan=False)
        assert routed["data"]["readable"]

        with chat.listen(after=2) as socket:
            chat.submit(
                step("poem", member="poet", do="Write about rain."), step("review", "poem", member="critic")
            )
            chat.replies(2, seconds=240)
            assert socket.next_of("delta")["text"]
    assert all(each["output"] for each in chat.plan()["steps"])
    usage = [event["data"] for event in chat.events("model_called")]
    assert len(usage) == 3
    assert all(each["input_tokens"] > 0 and 0 < each["output_tokens"] <= 24 for each in usage)
