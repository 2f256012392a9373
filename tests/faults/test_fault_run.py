"""A short fault run keeps every promise, and the checker notices each one that is broken."""

import sys
from collections import Counter
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from random import Random

import pytest
from redis import Redis

from benchmarks.faults.checker import CHECKS, Evidence, Logged, takeovers, violations
from benchmarks.faults.harm import KINDS, Fault, schedule
from benchmarks.faults.run import run
from benchmarks.faults.stories import notebook, queued_messages
from tests.support.team import step

pytestmark = [pytest.mark.production, pytest.mark.timeout(400)]


@pytest.fixture(scope="module")
def evidence(_cluster):
    _cluster.start_workers(2 - len(_cluster.workers))
    return run(_cluster, seed=1, plans=60, faults=schedule(len(KINDS), Random(1)), clients=10)


@contextmanager
def sabotaged(cluster, fault):
    """Processes that are started inside have this fault."""
    sound = cluster.deployment.program
    cluster.deployment.program = [sys.executable, "-m", "tests.faults.sabotage", fault]
    try:
        yield
    finally:
        cluster.deployment.program = sound


def events(evidence, type):
    return [(each, event) for each in evidence.streams.values() for event in each if event.type == type]


def test_every_promise_holds_through_every_kind_of_fault(evidence):
    assert violations(evidence) == {}
    assert sorted(fault.kind for fault in evidence.faults) == sorted(KINDS)
    kinds = {evidence.replay("plan", id).state.kind for id in evidence.of_kind("plan")}
    assert kinds == {"team", "guided", "notebook"}
    assert list(takeovers(evidence))


def lose(type):
    def tamper(evidence):
        for stream, event in events(evidence, type):
            stream[stream.index(event)] = event._replace(type="released", data={})

    return tamper


def repeat(type, times=1):
    def tamper(evidence):
        stream, event = events(evidence, type)[0]
        stream += [event] * times

    return tamper


def blame(kind, seconds_earlier=0):
    def tamper(evidence):
        fault = next(takeovers(evidence)).fault
        evidence.faults[:] = [replace(fault, kind=kind, began=fault.began - seconds_earlier)]

    return tamper


@pytest.mark.parametrize(
    ("tamper", "promise"),
    [
        (lose("message_received"), "nothing acknowledged is lost"),
        (repeat("message_received"), "nothing acknowledged is lost"),
        (lose("verdict_given"), "nothing acknowledged is lost"),
        (lose("replied"), "every turn ends once"),
        (repeat("replied"), "every turn ends once"),
        (lambda evidence: evidence.calls.extend(evidence.calls), "nothing unsafe runs twice"),
        (repeat("draft_started", 9), "no budget is exceeded"),
        (lambda evidence: evidence.witnesses[0].messages.pop(), "clients agree with the log"),
        (lambda evidence: evidence.witnesses[0].plans.popitem(), "clients agree with the log"),
        (blame("kill worker", seconds_earlier=7), "work resumes within two leases"),
        (blame("stop worker"), "SIGTERM fails no step"),
    ],
)
def test_the_checker_notices(evidence, tamper, promise):
    tamper(evidence := deepcopy(evidence))
    assert any(CHECKS[promise](evidence))


@pytest.mark.parametrize(("relieved_at", "kept"), [(15, True), (21, False), (None, False)])
def test_the_checker_notices_a_frozen_worker_that_is_relieved_late_or_never(relieved_at, kept):
    log = [Logged("claimed", {"worker": "a"}, 9), Logged("released", {}, 23)]
    if relieved_at:
        log.insert(1, Logged("claimed", {"worker": "b"}, relieved_at))
    evidence = Evidence({("plan", "p"): log}, [], [], [Fault("freeze worker", 10, 22, "a")], 4, "", 30)
    assert any(CHECKS["work resumes within two leases"](evidence)) != kept


async def long_order(client):
    await client.open("team")
    await client.submit(step("look", do="sleep 1.5"), step("buy", "look", member="order", do="sleep 2"))
    await client.attend()


async def no_run_to_spare(client):
    await client.open("team")
    await client.submit(*(step(f"s{n}", *[f"s{n - 4}"] * (n > 3), do="sleep 1") for n in range(8)))
    await client.attend()


def test_a_rolling_deploy_fails_no_step(cluster):
    stories = (long_order, notebook, no_run_to_spare, queued_messages)
    faults = ["stop worker", "stop web", "stop worker"]
    evidence = run(cluster, seed=2, plans=12, faults=faults, clients=8, stories=stories)
    assert violations(evidence) == {}
    assert not events(evidence, "step_failed") + events(evidence, "stalled")
    # A reviewer may discard a plan.
    assert {event.data["cause"] for _, event in events(evidence, "step_skipped")} <= {"stopped"}


def test_every_task_delivered_twice_gives_one_call_and_one_result_per_step(cluster):
    async def two_steps(client):
        await client.open("team")
        await client.submit(step("a", member="order"), step("b", "a"))
        await client.attend()

    with sabotaged(cluster, "tasks_twice"):
        for index, web in enumerate(list(cluster.deployment.webs)):
            web.kill()
            web.wait()
            cluster.start_web(index)
    (redis := Redis.from_url(cluster.deployment.env["REDIS_URL"])).config_resetstat()
    evidence = run(cluster, seed=3, plans=20, faults=[], clients=4, stories=[two_steps])
    plans = len(evidence.of_kind("plan"))
    assert redis.info("commandstats")["cmdstat_lpush"]["calls"] >= 2 * plans
    assert violations(evidence) == {}
    assert Counter(step for _, step, _ in evidence.calls) == {"a": plans, "b": plans}
    assert len(events(evidence, "step_succeeded")) == 2 * plans


def test_the_checker_catches_a_broken_fence(cluster):
    def kill_workers():
        while cluster.workers:
            cluster.workers.pop().process.kill()

    kill_workers()
    try:
        with sabotaged(cluster, "no_fence"):
            cluster.start_workers(2)
        evidence = run(cluster, seed=4, plans=1, faults=["freeze worker"], clients=6, stories=[long_order])
    finally:
        kill_workers()
    assert any(
        "is not idempotent, and ran 2" in each for each in violations(evidence)["nothing unsafe runs twice"]
    )
