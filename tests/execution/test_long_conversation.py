"""A turn costs the same however long its conversation is. Work is counted, since time would vary."""

import asyncio
import json
from collections import Counter
from contextlib import AsyncExitStack, contextmanager
from unittest.mock import patch

import orjson
import pytest
from django.db.backends.utils import CursorWrapper

from execution.conversations.events import Replied
from execution.driving.engine import Engine
from execution.driving.workbench import Tools
from execution.layers import MemoryLayer
from execution.models import StoredEvent, Stream
from execution.news import Publisher
from execution.runtime import PERFORMERS, in_background
from planning.bundles.applying import apply_bundle
from planning.bundles.documents import Document
from planning.bundles.reading import bundle_in
from tenants.gateway.gateway import Gateway
from tenants.models import ModelCall
from tenants.outbound.guard import Outbound
from tests.support.model_server import ModelServer
from tests.support.runtime import converse, journal_on, post
from tests.support.team import script

TURNS = 500
SAMPLE = 10


@pytest.fixture
def spent(monkeypatch):
    """Also counts SQLite's own instructions, which show a scan that the number of queries would hide."""
    spent, execute = Counter(), CursorWrapper._execute

    def counted(cursor, *arguments):
        spent["queries"] += 1
        cursor.db.connection.set_progress_handler(lambda: spent.update(instructions=20), 20)
        return execute(cursor, *arguments)

    monkeypatch.setattr(CursorWrapper, "_execute", counted)
    # Past this age the configuration's stamp is read again, which would make the count depend on the clock.
    monkeypatch.setattr("execution.log.committer.RECENT_SECONDS", 600)
    return spent


@pytest.fixture
def model(tenant, tmp_path):
    with ModelServer(script(route="single", chat="Noted.")) as server:
        endpoint = {"name": tenant.slug, "api": "openai", "base_url": server.url, "model": "chat"}
        team = {"slug": "team", "kind": "team", "members": [{"name": "writer", "skills": ["Writes"]}]}
        own = {"slug": tenant.slug, "agents": [team], "models": dict.fromkeys(("chat", "quick"), tenant.slug)}
        (path := tmp_path / "bundle.json").write_text(json.dumps({"endpoints": [endpoint], "tenants": [own]}))
        apply_bundle(bundle_in(Document.at(path)))
        yield server


@contextmanager
def answering_from_memory(gateway):
    """The turns in between skip the wire, which is most of their time. They leave their billing rows."""
    complete, answers, bills = gateway.complete, {}, []

    async def remembered(role, prompt, **options):
        if role not in answers:
            answers[role] = await complete(role, prompt, **options)
        else:
            options["on_usage"](usage := answers[role].usage)
            bills.append(ModelCall(conversation=options["conversation"], **usage.model_dump()))
        return answers[role]

    with patch.object(gateway, "complete", remembered):
        yield
    ModelCall.objects.bulk_create(bills)


async def test_turn_500_reads_writes_and_sends_no_more_than_turn_10(model, spent):
    replies = asyncio.Queue()

    def weighed(writer):
        write = writer.write

        async def weigh(batch):
            spent.update(commits=len(batch), bytes_written=len(orjson.dumps(batch)))
            return await write(batch)

        writer.write = weigh
        return writer

    def hear(changes):
        for event in (event for change in changes for event in change.events):
            if isinstance(event, Replied):
                replies.put_nowait(event)

    def totals():
        work = spent.copy()
        work["rows"] = sum(table.objects.count() for table in (Stream, StoredEvent, ModelCall))
        work["prompt_bytes"] = sum(len(call.text) for call in model.calls)
        return work

    async with AsyncExitStack() as stack:
        journal = await stack.enter_async_context(journal_on(weighed))
        journal.listeners.append(hear)
        tools = Tools(Gateway(), Outbound(), Publisher(MemoryLayer()), journal)
        # It is woken by commits alone. Its sweep would take up other tests' streams, and count by the clock.
        engine = Engine(journal, tools, PERFORMERS, lease_seconds=600, max_claims=10)
        for part in (engine, tools.gateway, tools.outbound):
            stack.push_async_callback(part.close)
        stack.push_async_callback(engine.hand_over, 5)
        await stack.enter_async_context(in_background(tools.publisher.run()))
        await engine.start()
        conversation = await converse(journal)

        async def cost_of(turns):
            before = totals()
            counting = spent - before
            for _ in range(turns):
                accepted = await post(journal, conversation, "Please note this.")
                reply = await asyncio.wait_for(replies.get(), 60)
                assert (reply.turn, reply.text) == (accepted.turn, "Noted.")
            return totals() - before - counting

        await cost_of(9)
        early = await cost_of(SAMPLE)
        with answering_from_memory(tools.gateway):
            await cost_of(TURNS - 9 - 2 * SAMPLE)
        late = await cost_of(SAMPLE)

    assert ModelCall.objects.count() == 2 * TURNS
    for measure in ("rows", "commits", "queries", "prompt_bytes"):
        assert late[measure] == early[measure] > 0, (measure, early, late)
    # Turns and versions have more digits by now.
    for measure in ("bytes_written", "instructions"):
        assert 0 < late[measure] < 1.05 * early[measure], (measure, early, late)
