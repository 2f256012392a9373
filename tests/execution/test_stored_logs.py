"""Every version must replay the logs that any earlier version stored."""

import pytest

from tests.support.stored_logs import as_stored, meaning, replay, stored, unstored_types

NEVER_REWRITE = (
    "Databases hold events like these, so leave the stored log as it is and make the code read it: "
    "keep each field, give a new one a default, or add a new event type."
)


def holds(now, then):
    """Whether all that was stored is still read, whatever has been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list) and isinstance(now, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_every_event_type_has_a_stored_log():
    assert not unstored_types(), (
        "Run `pytest -p tests.support.stored_logs TESTS`, where TESTS cause these events, and commit the "
        "files that it adds to tests/execution/stored_logs. It never changes the ones that are there."
    )


@pytest.mark.parametrize("name", stored())
def test_a_stored_log_still_means_what_it_did(name):
    log = stored()[name]
    try:
        head, events = replay(log["kind"], log["events"])
    except (KeyError, ValueError) as error:
        pytest.fail(f"{error!r}\n{NEVER_REWRITE}")
    head.view()
    assert meaning(head) == log["means"], NEVER_REWRITE
    for event, then in zip(events, log["events"], strict=True):
        assert holds(as_stored(event), then["data"]), f"{event.type} has lost a field. {NEVER_REWRITE}"
