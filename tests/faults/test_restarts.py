"""What was acknowledged survives the loss of any one part."""

import signal
import time

import pytest
from redis import Redis as RedisClient

from tests.support.api import until
from tests.support.deployment import LEASE_SECONDS
from tests.support.model_server import Reply
from tests.support.services import Postgres, Redis
from tests.support.team import draft, script, step


@pytest.mark.both_modes
def test_turns_go_on_after_a_kill(deploy, model, service):
    model.script = script([Reply(hang=True), *[{"route": "plan"}] * 2], draft=draft(step("new")))
    with deploy() as deployment:
        api = deployment.api("acme")
        routing, running = api.chat(), api.chat()
        running.submit(
            step("first"), step("safe", "first", do="hold"), step("unsafe", member="order", do="hold")
        )
        routing.say("One"), routing.say("Two")
        until(lambda: model.calls and len(service.visits) == 3)
        deployment.engine.kill()
        deployment.engine.wait()
        deployment.restart_engine()

        assert routing.replies(2) == ["new done", "new done"]
        assert running.replies()[0].startswith("first done\n\nsafe done\n\nMissing")
        assert "outcome unknown" in running.plan()["steps"][2]["error"]
        assert sorted(service.steps()) == ["first", "new", "new", "safe", "safe", "unsafe"]
        assert len({visit.key for visit in service.visits if visit.body["step"] == "safe"}) == 1


@pytest.mark.both_modes
def test_sigterm_waits_for_what_cannot_be_repeated_and_hands_the_rest_over(deploy, service):
    with deploy() as deployment:
        chat = deployment.api("acme").chat()
        chat.submit(
            step("unsafe", member="order", do="sleep 2"), step("safe", do="hold"), step("last", "unsafe")
        )
        until(lambda: len(service.visits) == 2)
        deployment.engine.terminate()
        assert deployment.engine.wait(20) == 0
        assert len(service.visits) == 2
        deployment.restart_engine()
        assert chat.replies() == ["unsafe done\n\nsafe done\n\nlast done"]
        assert [each["type"] for each in chat.events("claimed", "released")] == ["claimed", "released"] * 2


@pytest.mark.production
def test_a_worker_that_wakes_up_late_is_fenced(deploy, service):
    with deploy() as deployment:
        chat = deployment.api("acme").chat()
        chat.submit(step("a", do="hold"), step("b", "a", do="sleep 1"))
        until(service.steps)
        sleeper = deployment.engine
        sleeper.send_signal(signal.SIGSTOP)
        deployment.start_worker()
        until(lambda: "b" in service.steps())
        service.gate.set()
        sleeper.send_signal(signal.SIGCONT)
        assert chat.replies() == ["a done\n\nb done"]
        assert service.steps() == ["a", "a", "b"]
        assert len(chat.events("step_succeeded")) == 2


@pytest.mark.production
def test_a_step_that_outlasts_three_leases_runs_once(deploy, service):
    with deploy() as deployment:
        deployment.start_worker()
        chat = deployment.api("acme").chat()
        chat.submit(step("a", member="order", do=f"sleep {3 * LEASE_SECONDS + 1}"))
        assert chat.replies() == ["a done"]
        assert len(chat.events("claimed")) == 1


@pytest.mark.production
def test_losing_redis_fails_no_request_and_the_worker_hears_again_afterwards(deploy, model):
    model.script = script("small_talk", quick="Hello there")
    with Redis() as redis, deploy(redis=redis, quiet=False) as deployment:
        chat = deployment.api("acme").chat()
        with chat.listen() as socket:
            chat.say("Before")
            socket.reply()
            redis.stop()
            chat.say("During")
            assert socket.reply()["turn"] == 2
            redis.start()

            def streams_again():
                turn = chat.say("After")["turn"]
                socket.reply()
                return any(delta["turn"] == turn for delta in socket.seen("delta"))

            until(streams_again)
        assert socket.seen("message") == chat.state()["messages"]
        # Only a worker that is listening again empties the queue.
        queue = RedisClient.from_url(deployment.env["REDIS_URL"])
        chat.ask("Once more")
        until(lambda: not queue.llen("planloom.chats"))


@pytest.mark.production
def test_a_plan_outlives_a_restart_of_postgresql(deploy, service):
    with Postgres() as postgres, deploy(postgres=postgres, quiet=False) as deployment:
        chat = deployment.api("acme").chat()
        chat.submit(step("a", member="order", do="hold"), step("b", "a"))
        until(service.steps)
        postgres.stop()
        service.gate.set()
        time.sleep(LEASE_SECONDS + 1)
        postgres.start()
        until(chat.user.is_healthy, seconds=40)
        assert chat.replies(seconds=40) == ["a done\n\nb done"]
        assert service.steps() == ["a", "b"]
