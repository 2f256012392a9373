"""Messages that no honest kernel sends still give valid, bounded outputs."""

import pytest

from execution.kernels.outputs import MAX_OUTPUTS, Outputs, clean
from tests.kernels.harness import assert_valid


def collect(*messages, max_bytes=1000):
    outputs = Outputs(max_bytes)
    for kind, content in messages:
        outputs.add(kind, clean(content))
    assert_valid(outputs.snapshot())
    return outputs


def printed(text):
    return "stream", {"name": "stdout", "text": text}


@pytest.mark.parametrize(
    "message",
    [("stream", {"name": "stdout", "text": 1}), ("error", []), ("display_data", None), ("other", {})],
)
def test_a_malformed_message_is_dropped(message):
    assert collect(message).snapshot() == []


def test_malformed_parts_are_dropped():
    data = {"text/html": {"a": 1}, "text/plain": "\ud800", "application/json": [float("inf"), 2**64]}
    outputs = collect(("count", -1), ("execute_result", {"data": data, "metadata": 3}))
    assert outputs.count is None
    assert outputs.snapshot()[0]["data"] == {"text/plain": "\ufffd", "application/json": [None, str(2**64)]}


def test_text_is_cut_at_the_limit_on_a_whole_character():
    outputs = collect(printed("€" * 1000), printed("later"))
    assert outputs.overflowed
    assert outputs.snapshot()[0]["text"] == "€" * 316


def test_cleared_output_does_not_count():
    outputs = collect(*[("clear_output", {"wait": False}), printed("x" * 900)] * 5)
    assert (outputs.overflowed, len(outputs.snapshot())) == (False, 1)


def test_one_update_cannot_multiply_past_the_limit():
    shown = {"data": {}, "transient": {"display_id": "a"}}
    update = {**shown, "data": {"text/plain": "x" * 400}}
    assert collect(*[("display_data", shown)] * 5, ("update_display_data", update)).overflowed


def test_tiny_outputs_are_limited_in_number():
    outputs = collect(*[("display_data", {})] * (MAX_OUTPUTS + 1), max_bytes=10**7)
    assert (outputs.overflowed, len(outputs.snapshot())) == (True, MAX_OUTPUTS)
