"""A large tenant: a sample of conversations is played through the real rules, then copied in SQL."""

import random
from itertools import accumulate, count
from typing import NamedTuple

import psycopg
from django.db.models import Model

from execution.catalog.usage import sum_up_past_days
from execution.models import Entry, Mention, Offer, StoredEvent, Stream
from execution.upkeep import update_catalog
from planning.models import Agent
from tenants.models import ModelCall, Preview, Tenant
from tenants.problems import Fault
from tenants.scope import as_tenant
from tests.support.history import GUIDE, TEAM, History, chain, open_history

SAMPLE = 100
DAYS = 90
LONG_TURNS = 500
# Word n is n times rarer than the first, as in real text.
WORDS = [f"word{rank}" for rank in range(1, 20_001)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, 20_001)))
# The sample's ids all start with this, and each copy has a start of its own instead.
PREFIX = "00000000-"


class Seeded(NamedTuple):
    tenant: Tenant
    long_conversation: str
    long_plan: str


def seed(superuser_url: str, conversations: int) -> Seeded:
    sample, tenant = (Tenant.objects.create(slug=slug) for slug in ("sample", "large"))
    numbers, chance = count(), random.Random(0)

    def text(words: int) -> str:
        return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=words))

    with open_history() as history:
        with as_tenant(sample.id):
            played = History(history.runtime, lambda: f"{PREFIX}0000-4000-8000-{next(numbers):012x}")
            for number in range(SAMPLE):
                _play(played, number, text(10), text(25))
        history.runtime.wait_for(update_catalog())
        with psycopg.connect(superuser_url, autocommit=True) as database:
            _copy(database, sample.id, tenant.id, max(conversations // SAMPLE, 1))
            with as_tenant(tenant.id):
                for agent in (TEAM, GUIDE):
                    Agent.objects.create(slug=agent.slug, spec=agent.model_dump(mode="json"))
                chat, plan = history.start(), history.storyline(walker := history.start(GUIDE))
                for _ in range(LONG_TURNS // 2):
                    history.answer(chat, text(10), text(25))
                    history.answer(chat, text(10), text(25))
                    history.fill(walker, name="Ada")
                    history.fill(walker, "back")
                history.runtime.wait_for(update_catalog())
                # What autovacuum and the site's own upkeep would long have done.
                database.execute("VACUUM ANALYZE")
                sum_up_past_days()
    return Seeded(tenant, chat, plan)


def _play(history: History, number: int, question: str, reply: str) -> None:
    guided = number % 2 == 0
    chat = history.start(GUIDE if guided else TEAM, user=f"user{number}@example.com")
    if number == 2:
        Preview.objects.create(conversation=chat)
    if number == 1:
        history.await_approval(chat, {"request": question})
    elif not guided:
        history.answer(chat, question, reply)
        if number % 4 == 1:
            fault = Fault("unknown_member", "steps[0].member", "There is no such member.")
            history.finish(history.draft(chat, question, chain("Ask", "Sum up"), fault), "s0", "s1")
    else:
        history.judge(chat, f"{question} {reply}", 0.9, 0.9 if number % 4 else 0.1, 0.9)
        if number % 8 in (0, 2):
            (history.accept if number % 4 else history.storyline)(chat)
            for values in ({"name": "Ada"}, {"town": "Graz"})[: number % 3]:
                history.fill(chat, None, **values)


def _copy(database: psycopg.Connection, source: int, target: int, copies: int) -> None:
    ((span,),) = database.execute(f"SELECT max(id) FROM {Entry._meta.db_table}").fetchall()
    start = "substr(md5(copy::text), 1, 8) || '-'"
    earlier = f"({copies} - copy) * interval '{DAYS} days' / {copies}"
    by_type = {
        "UUIDField": f"replace({{}}::text, '{PREFIX}', {start})::uuid",
        "JSONField": f"replace({{}}::text, '{PREFIX}', {start})::jsonb",
        "DateTimeField": f"{{}} - {earlier}",
        "DateField": f"(now() - {earlier})::date",
    }
    by_column = {
        "tenant_id": str(target),
        "stream_id": by_type["UUIDField"],
        "entry_id": f"{{}} + copy * {span}",
    }
    tables: tuple[type[Model], ...] = (Stream, StoredEvent, Entry, Mention, Offer, ModelCall, Preview)
    for table in tables:
        columns = {
            f'"{field.column}"': by_column.get(str(field.column))
            or by_type.get(field.get_internal_type(), "{}")
            for field in table._meta.concrete_fields
            if field.get_internal_type() != "BigAutoField"
        } | ({"id": by_column["entry_id"]} if table is Entry else {})
        rows = database.execute(
            "WITH original AS MATERIALIZED "
            f"(SELECT * FROM {table._meta.db_table} WHERE tenant_id = {source}) "
            f"INSERT INTO {table._meta.db_table} ({', '.join(columns)}) "
            f"SELECT {', '.join(value.format(column) for column, value in columns.items())} "
            f"FROM generate_series(1, {copies}) copy, original"
        ).rowcount
        print(f"{rows:>10,} rows in {table._meta.db_table}", flush=True)
    database.execute(
        f"SELECT setval(pg_get_serial_sequence('{Entry._meta.db_table}', 'id'), {span * (copies + 1)})"
    )
