"""Real calls through the guard, to a service that each test starts on loopback."""

import asyncio
import gzip
import socket
import time
from email.utils import formatdate

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tenants.models import Tenant
from tenants.outbound.guard import Outbound, OutboundError, Reach, Response


def reach(**fields):
    return Reach.of(Tenant(**fields))


LOOPBACK = reach(private_hosts=["127.0.0.1"])


class Service:
    def __init__(self):
        self.requests = []
        self.answer_with(body=b"ok")

    def answer_with(self, **response):
        async def answer(request):
            return web.Response(**response)

        self.answer = answer

    async def handle(self, request):
        self.requests.append((request.headers, await request.json(), request.transport))
        return await self.answer(request)

    def url(self, host="127.0.0.1"):
        return f"http://{host}:{self.port}/lookup?token=hush"


@pytest.fixture
async def service():
    service = Service()
    async with RawTestServer(service.handle) as server:
        service.port = server.port
        yield service


@pytest.fixture
async def post(service):
    outbound = Outbound()

    def post(url=None, **options):
        options = {"reach": LOOPBACK, "headers": {}, "seconds": 20, "max_bytes": 1000, **options}
        return outbound.post_json(url or service.url(), {"step": "ä"}, **options)

    yield post
    await outbound.close()


async def kind_of(call):
    with pytest.raises(OutboundError) as caught:
        await call
    assert "hush" not in str(caught.value)
    return caught.value.kind


async def test_a_call_carries_json_and_headers(post, service):
    assert await post(headers={"Idempotency-Key": "k"}) == Response(200, b"ok", None)
    [(headers, body, _)] = service.requests
    assert (headers["Content-Type"], headers["Idempotency-Key"]) == ("application/json", "k")
    assert body == {"step": "ä"}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433", "127.1"])
async def test_a_private_address_is_refused_however_it_is_written(host, post, service):
    assert await kind_of(post(service.url(host), reach=reach())) == "forbidden"
    assert service.requests == []


@pytest.mark.parametrize("grant", ["127.0.0.1", "127.0.0.0/8", "localhost"])
async def test_a_grant_opens_a_private_address(grant, post, service):
    assert (await post(service.url("localhost"), reach=reach(private_hosts=[grant]))).status == 200


@pytest.mark.parametrize("grant", ["127.0.0.1", "localhost"])
async def test_no_tenant_rides_on_anothers_connection(grant, post, service):
    granted, url = reach(private_hosts=[grant]), service.url("localhost")
    await post(url, reach=granted)
    assert await kind_of(post(url, reach=reach())) == "forbidden"
    assert await kind_of(post(url, reach=reach(private_hosts=["erp.test", "10.0.0.0/8"]))) == "forbidden"
    await post(url, reach=granted)
    first, second = (connection for _, _, connection in service.requests)
    assert first is second


async def test_a_granted_name_opens_no_other_host(post, service):
    by_name = reach(private_hosts=["localhost"])
    await post(service.url("localhost"), reach=by_name)
    assert await kind_of(post(service.url("127.0.0.1"), reach=by_name)) == "forbidden"


async def test_a_pinned_tenant_needs_the_host_listed_and_its_address_granted(post, service):
    url, approved, private = service.url("localhost"), ["localhost"], ["127.0.0.1"]
    assert await kind_of(post(url, reach=reach(regions=["eu"], private_hosts=private))) == "forbidden"
    assert await kind_of(post(url, reach=reach(regions=["eu"], approved_hosts=approved))) == "forbidden"
    assert service.requests == []
    both = reach(regions=["eu"], approved_hosts=approved, private_hosts=private)
    assert (await post(url, reach=both)).status == 200


@pytest.mark.parametrize(
    "url", ["ws://127.0.0.1:{}/", "ftp://127.0.0.1:{}/", "http:///", "http://[", "lookup"]
)
async def test_only_http_addresses_are_called(url, post, service):
    assert await kind_of(post(url.format(service.port))) == "forbidden"


async def test_a_header_with_a_line_break_is_not_sent(post, service):
    assert await kind_of(post(headers={"X-Key": "hush\r\nX-Other: 1"})) == "forbidden"
    assert service.requests == []


async def test_a_redirect_is_returned_and_not_followed(post, service):
    service.answer_with(status=307, headers={"Location": service.url()})
    assert ((await post()).status, len(service.requests)) == (307, 1)


async def test_cookies_and_proxies_are_ignored(post, service, monkeypatch):
    service.answer_with(headers={"Set-Cookie": "visitor=1"})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        await post(service.url("localhost"))
        await post(service.url("localhost"))
    assert "Cookie" not in service.requests[1][0]


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), ("-1", 0), ("soon", None), ("nan", None)])
async def test_retry_after_in_seconds(header, seconds, post, service):
    service.answer_with(status=429, headers={"Retry-After": header})
    assert (await post()).retry_after == seconds


async def test_retry_after_as_a_date(post, service):
    service.answer_with(status=503, headers={"Retry-After": formatdate(time.time() + 60, usegmt=True)})
    assert 50 < (await post()).retry_after <= 60


async def test_size_is_capped_also_after_decompression(post, service):
    service.answer_with(body=b"x" * 1000)
    assert len((await post()).body) == 1000
    service.answer_with(body=b"x" * 1001)
    assert await kind_of(post()) == "too_large"
    service.answer_with(body=gzip.compress(b"x" * 500_000), headers={"Content-Encoding": "gzip"})
    assert await kind_of(post()) == "too_large"


async def test_a_trickling_answer_times_out(post, service):
    async def trickle(request):
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b".")
            await asyncio.sleep(0.05)

    service.answer = trickle
    assert await kind_of(post(seconds=1.5)) == "timeout"


async def test_a_dropped_connection_is_broken_and_the_call_is_not_sent_again(post, service):
    async def drop(request):
        request.transport.abort()
        return web.Response()

    await post()
    service.answer = drop
    assert (await kind_of(post()), len(service.requests)) == ("broken", 2)


async def test_a_failure_to_connect_is_unreachable(post, service):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert await kind_of(post(url)) == "unreachable"
        listener.listen(0)
        # With the backlog full, the next connection is neither accepted nor refused.
        with socket.create_connection(listener.getsockname()):
            assert await kind_of(post(url, seconds=1)) == "unreachable"
    assert await kind_of(post(service.url().replace("http", "https"))) == "unreachable"


async def test_calls_do_not_queue_for_connections(post, service):
    everyone = asyncio.Barrier(120)

    async def once_all_have_arrived(request):
        await everyone.wait()
        return web.Response()

    service.answer = once_all_have_arrived
    responses = await asyncio.gather(*(post() for _ in range(120)))
    assert {response.status for response in responses} == {200}
