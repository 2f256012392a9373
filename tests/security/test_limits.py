"""Rates, quotas and crowds, against running servers."""

import asyncio
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager
from datetime import date
from itertools import cycle
from threading import Barrier

import psycopg
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from websockets.asyncio.client import connect

from tenants.access.admission import Peer, admit
from tenants.access.callers import identify, issue_token
from tenants.access.keys import issue_key
from tenants.limits.buckets import Bucket, Buckets
from tenants.limits.quota import QuotaExceeded, one_conversation
from tenants.limits.rate import VISITOR_STARTS_AN_HOUR, RateExceeded, spend
from tenants.models import MonthlyUse
from tenants.problems import Unavailable, WrongStage
from tests.security.wire import call
from tests.support.api import until
from tests.support.deployment import sql
from tests.support.services import Redis
from tests.support.tokens import expiring

pytestmark = pytest.mark.both_modes

AGENT = "/api/v1/agents/team"
STRANGER, WRONG = "203.0.113.8", ("", "pl_server_wrong", "not.a.token")


def start_together(shop, secret, count):
    def start(url):
        return call(url, "POST", "/api/v1/conversations", secret, {"agent": "team"})

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(start, [url for url, _ in zip(cycle(shop.deployment.urls), range(count))]))


def test_a_tenants_rate_holds_over_all_processes_and_binds_nobody_else(shop, api):
    shop.set(requests_per_second=2)
    key, began = shop.key(), time.monotonic()
    answers = [call(url, "GET", AGENT, key.secret) for url in shop.deployment.urls * 15]
    served = sum(answer.status == 200 for answer in answers)
    assert 4 <= served <= 4 + 2 * (time.monotonic() - began)
    refusal = next(answer for answer in answers if answer.status != 200)
    assert (refusal.status, refusal.body["code"], refusal.headers["Retry-After"]) == (429, "too_fast", "1")
    api.expect(200, "GET", "/agents/team")
    until(lambda: key.call("GET", "/agents/team").status == 200)


def test_frames_count_too_and_a_refused_one_is_named_and_not_stored(shop):
    shop.set(requests_per_second=1)
    chat = shop.key().chat()
    with chat.listen() as socket:
        for number in range(12):
            socket.send(type="message", text="Hi", client_id=f"m{number}")
        outcomes = {}
        while len(outcomes) < 12:
            match socket.next():
                case {"type": "error", "code": code, "client_id": id}:
                    outcomes[id] = code
                case {"message": {"role": "user", "client_id": id}}:
                    outcomes[id] = "stored"
    assert set(outcomes.values()) == {"stored", "too_fast"}
    shop.set(requests_per_second=200)
    time.sleep(1)
    stored = {each["client_id"] for each in chat.state()["messages"] if each["role"] == "user"}
    assert stored == {id for id, outcome in outcomes.items() if outcome == "stored"}


def test_a_flooding_visitor_leaves_room_for_other_visitors_and_for_the_tenant(shop):
    shop.set(requests_per_second=4)
    public, server = shop.key("client"), shop.key()
    visitor = public.chat().user

    def ask(api, **headers):
        return call(api.url, "GET", AGENT, api.secret, **headers).status

    until(lambda: ask(visitor) == ask(public) == 429)
    assert ask(public, X_Forwarded_For="203.0.113.7") == ask(server) == 200


@pytest.fixture
def stranger(monkeypatch):
    """An address that has used up its three calls with no valid key, and gains no more."""
    monkeypatch.setattr("tenants.limits.rate.STRANGER_RATE", 0)
    monkeypatch.setattr("tenants.limits.rate.STRANGER_BURST", 3)
    monkeypatch.setattr("tenants.limits.rate._strangers", Buckets())
    client = Client(REMOTE_ADDR=STRANGER)

    def ask(secret, **meta):
        return client.get("/api/v1/agents", headers={"Authorization": f"Bearer {secret}"}, **meta)

    assert [ask(secret).status_code for secret in WRONG] == [401] * 3
    return ask


def test_calls_with_no_valid_key_are_limited_and_lock_nobody_out(tenant, stranger):
    key = issue_key("developer")
    for refusal in map(stranger, WRONG):
        assert (refusal.status_code, refusal.json()["code"], refusal["Retry-After"]) == (429, "too_fast", "1")
    assert stranger("", REMOTE_ADDR="203.0.113.9").status_code == 401
    until(lambda: stranger(key).status_code == 200)
    token = issue_token(identify(key).issuer, conversation="c")
    assert stranger(expiring(token, -5)).json()["code"] == "token_expired"


@pytest.mark.usefixtures("stranger")
def test_a_flood_of_wrong_keys_costs_one_query_a_second():
    began = time.monotonic()
    with CaptureQueriesContext(connection) as queries:
        for number in range(50):
            with pytest.raises(RateExceeded):
                admit(f"pl_server_{number}", Peer(None, "", STRANGER))
    assert sum("tenants_apikey" in each["sql"] for each in queries) <= 2 + time.monotonic() - began


def test_all_visitors_together_leave_room_for_the_tenant(tenant):
    def flood():
        for number in range(100_000):
            spend("requests", tenant=tenant.id, rate=4, visitor=str(number))

    with pytest.raises(RateExceeded, match="from visitors"):
        flood()
    spend("requests", tenant=tenant.id, rate=4, visitor=None)


def test_a_visitor_is_an_ipv4_address_or_an_ipv6_network():
    addresses = [
        "2001:db8::1",
        "2001:db8::2",
        "2001:db8:1::1",
        "192.0.2.1",
        "::ffff:192.0.2.1",
        "::ffff:192.0.2.2",
    ]
    assert len({Peer(None, "", address).visitor for address in addresses}) == 4


@pytest.mark.production
def test_while_redis_is_away_each_process_keeps_the_rate_alone(monkeypatch):
    monkeypatch.setattr("tenants.limits.buckets.AWAY_SECONDS", 0)
    with Redis() as redis:
        processes = Buckets(redis.url), Buckets(redis.url)

        def served(name):
            return [sum(each.take(Bucket(name, 0.001, 5)) for _ in range(20)) for each in processes]

        assert served("before") == [5, 0]
        redis.stop()
        assert served("during") == [5, 5]
        redis.start()
        assert served("after") == [5, 0]


@pytest.mark.production
def test_requests_that_arrive_at_once_take_no_more_of_the_burst_than_they_use(pytestconfig, tenant):
    def together(script):
        def draw(*arguments):
            all_here.wait(20)
            return script(*arguments)

        return draw

    processes, all_here = [Buckets(pytestconfig.redis.url) for _ in range(2)], Barrier(64)
    for each in processes:
        each._script = together(each._script)
    bucket = Bucket(tenant.slug, 200, 100)
    with ThreadPoolExecutor(64) as threads:
        assert all(threads.map(lambda each: each.take(bucket), processes * 32))


@pytest.mark.usefixtures("one_day")
def test_the_monthly_quota_is_exact_under_a_race_and_erasing_gives_nothing_back(shop):
    key = shop.key()
    earlier, preview = key.chat(), key.chat()
    insert = "INSERT INTO tenants_preview (tenant_id, conversation) VALUES (%s, %s)"
    sql(shop.deployment, insert, shop.id, preview.id.replace("-", ""))
    shop.set(monthly_conversations=10)
    time.sleep(1)
    answers = start_together(shop, key.secret, 30)
    assert Counter(answer.status for answer in answers) == {201: 9, 429: 21}
    sql(shop.deployment, "DELETE FROM execution_event WHERE stream_id = %s", earlier.id.replace("-", ""))
    sql(shop.deployment, "DELETE FROM execution_stream WHERE id = %s", earlier.id.replace("-", ""))
    refusal = key.call("POST", "/conversations", {"agent": "team"})
    assert (refusal.status, refusal.body["code"]) == (429, "quota_exceeded")
    assert 0 < int(refusal.headers["Retry-After"]) <= 31 * 86400 + 1
    preview.say("Conversations under way go on")


@pytest.mark.usefixtures("one_day")
def test_last_month_and_a_refused_start_do_not_count_but_an_unknown_outcome_does(tenant):
    def start(error):
        with one_conversation(1, started_since=lambda month: 0):
            raise error

    MonthlyUse.objects.create(month=date(2020, 1, 1), conversations=1)
    for error, seen in ((WrongStage, WrongStage), (Unavailable, Unavailable), (WrongStage, QuotaExceeded)):
        with pytest.raises(seen):
            start(error)


def test_one_visitor_cannot_use_up_the_month(shop):
    shop.set(monthly_conversations=1000)
    answers = start_together(shop, shop.key("client").secret, VISITOR_STARTS_AN_HOUR + 5)
    assert Counter(answer.status for answer in answers) == {201: VISITOR_STARTS_AN_HOUR, 429: 5}


def test_200_requests_at_once_on_a_pool_of_10_all_succeed(shop):
    key = shop.key()

    def converse(_):
        chat = key.chat()
        return chat.user.call("POST", f"/conversations/{chat.id}/files?name=a", b"A").status

    shop.set(requests_per_second=1000)
    with ThreadPoolExecutor(200) as threads:
        assert Counter(threads.map(converse, range(200))) == {201: 200}


@contextmanager
def connections_limited(deployment, postgres, count):
    name = deployment.env["DATABASE_URL"].rpartition("/")[2]
    with psycopg.connect(postgres.superuser_url, autocommit=True) as server:
        server.execute(f"ALTER DATABASE {name} CONNECTION LIMIT {count}")
        try:
            yield
        finally:
            server.execute(f"ALTER DATABASE {name} CONNECTION LIMIT -1")


@pytest.mark.production
async def test_500_sockets_on_a_database_that_allows_30_connections(shop, pytestconfig):
    key, deployment = shop.key(), shop.deployment
    chats = [key.chat() for _ in range(25)]

    async def listen(chat, url):
        address = f"ws{url[4:]}/ws/v1/conversations/{chat.id}"
        socket = await stack.enter_async_context(connect(address, proxy=None, open_timeout=60))
        await socket.send(json.dumps({"type": "hello", "token": chat.user.secret}))
        assert json.loads(await socket.recv())["type"] == "snapshot"
        return socket

    logged = len(deployment.log())
    async with AsyncExitStack() as stack:
        stack.enter_context(connections_limited(deployment, pytestconfig.postgres, 30))
        sockets = await asyncio.gather(*map(listen, chats * 20, cycle(deployment.urls)))
        for chat in chats:
            chat.say(chat.id)
        for chat, socket in zip(chats * 20, sockets, strict=True):
            assert json.loads(await socket.recv())["message"]["text"] == chat.id
        for chat in chats:
            chat.replies()
    assert "too many connections" not in deployment.log()[logged:]


@pytest.mark.parametrize(("levels", "status"), [(60, 422), (70, 400)])
def test_nesting_is_limited(chat, levels, status):
    body = b'{"text": ' + b"[" * levels + b"]" * levels + b"}"
    chat.user.expect(status, "POST", f"/conversations/{chat.id}/messages", body)
