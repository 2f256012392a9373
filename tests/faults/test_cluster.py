"""Limits and queued work, across two workers that lose each other, Redis and PostgreSQL."""

import asyncio
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from redis import Redis

from benchmarks.faults.cluster import ENDPOINT_SEATS, TENANT_SLOTS
from tests.support.api import until
from tests.support.projects import Project, at_stage, cell, give
from tests.support.team import step

pytestmark = pytest.mark.production


def kill_busiest(cluster):
    cluster.workers.remove(worker := max(cluster.workers, key=cluster.held_by))
    held = cluster.held_by(worker)
    worker.process.kill()
    return held


def test_queued_turns_end_after_redis_is_emptied_and_postgresql_restarts_during_a_sweep(cluster, north):
    chats, url = [north.chat() for _ in range(6)], cluster.deployment.env["DATABASE_URL"]
    for worker in cluster.workers:
        worker.process.send_signal(signal.SIGSTOP)
    for chat in chats:
        chat.say("Buy it")
        # Nudges close together share a task, and Redis gives each frozen worker one.
        time.sleep(0.1)
    queue = Redis.from_url(cluster.deployment.env["REDIS_URL"])
    until(lambda: queue.llen("planloom.chats"))
    cluster.redis.start()
    with closing(psycopg.connect(url)) as blocker:
        blocker.execute("LOCK TABLE execution_stream")
        for worker in cluster.workers:
            worker.process.send_signal(signal.SIGCONT)
        sweeping = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE %s"
        until(lambda: cluster.query(sweeping, '%"holder" >%'))
        cluster.postgres.start()
    until(north.is_healthy)
    assert [len(chat.replies(seconds=60)) for chat in chats] == [1] * 6
    assert cluster.member.steps().count("buy") == 6


def test_a_restart_of_postgresql_fails_no_later_request_and_runs_no_cell_again(cluster, north):
    project = Project.of(north)
    project.add("print('warm')")
    project.run()
    (chat := project.chat()).submit(
        cell("a", "import time\nn = globals().get('n', 0) + 1\ntime.sleep(1)\nprint('Run', n)\ntime.sleep(1)")
    )
    at_stage(chat, "review")
    with ThreadPoolExecutor(20) as threads:
        # This fills the pool with connections that the restart will break.
        list(threads.map(lambda _: chat.state(), range(60)))
    give(chat, "execute")
    until(lambda: chat.plan()["steps"][0]["status"] == "running")
    time.sleep(0.3)
    cluster.postgres.stop()
    # Until the worker's pool has given up on storing the cell's output.
    time.sleep(12)
    cluster.postgres.start()
    assert at_stage(chat, "complete")["steps"][0]["output"] == "Run 1"


def test_a_tenants_slots_hold_across_workers_and_outlive_a_worker_and_redis(cluster, north):
    def started():
        return len({visit.body["plan"] for visit in cluster.member.visits})

    def stays_at(count):
        until(lambda: started() >= count)
        time.sleep(1)
        return started() == count

    chat = north.chat()
    for _ in range(3 * TENANT_SLOTS):
        chat.submit(step("a", do="hold"))
    until(lambda: started() >= TENANT_SLOTS)
    cluster.redis.start()
    assert stays_at(TENANT_SLOTS)
    # The dead worker's plans are called again and end, so exactly as many others start.
    assert stays_at(TENANT_SLOTS + kill_busiest(cluster))
    cluster.member.gate.set()
    assert chat.replies(3 * TENANT_SLOTS) == ["a done"] * 3 * TENANT_SLOTS


def test_an_endpoints_seats_hold_across_workers_and_outlive_a_worker_and_redis(cluster, north, monkeypatch):
    at_once = [0]

    async def slowly(call):
        at_once.append(at_once[-1] + 1)
        try:
            await asyncio.sleep(0.3)
        finally:
            at_once.append(at_once[-1] - 1)
        return "Written"

    monkeypatch.setattr(cluster.model, "script", slowly)
    chat = north.chat()
    for _ in range(TENANT_SLOTS):
        chat.submit(*(step(id, member="writer") for id in "abcd"))
    until(lambda: at_once[-1] == ENDPOINT_SEATS)
    kill_busiest(cluster)
    cluster.redis.start()
    chat.replies(TENANT_SLOTS, seconds=40)
    assert [plan["progress"]["done"] for plan in chat.state()["plans"]] == [4] * TENANT_SLOTS
    assert max(at_once) == ENDPOINT_SEATS
    until(lambda: not cluster.query("SELECT FROM tenants_callticket"))
