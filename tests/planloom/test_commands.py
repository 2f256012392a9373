"""The commands, as processes."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.deployment import Deployment


@pytest.fixture
def fresh(tmp_path):
    return Deployment(tmp_path)


def test_apply_and_key_work_in_a_new_home_without_migrate(fresh):
    fresh.apply({"tenants": [{"slug": "acme"}]})
    (key,) = fresh.run("key", "acme", "--role", "client").stdout.splitlines()
    assert key.startswith("pl_client_")


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["key", "nobody", "--role", "admin"], {}, 'no tenant "nobody"'),
        (["apply", "missing.yaml"], {}, "missing.yaml cannot be read"),
        (["worker"], {}, "needs DATABASE_URL and REDIS_URL"),
        (["serve"], {"REDIS_URL": "redis://127.0.0.1:1"}, "both DATABASE_URL and REDIS_URL"),
        (
            ["serve"],
            {
                "REDIS_URL": "redis://127.0.0.1:1",
                "DATABASE_URL": "postgres://127.0.0.1:1/x",
                "PLANLOOM_SECRET_KEY": "",
            },
            "needs PLANLOOM_SECRET_KEY",
        ),
    ],
)
def test_a_mistake_gets_a_sentence_and_no_traceback(fresh, arguments, env, cause):
    fresh.env.update(env)
    done = fresh.run(*arguments, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_verify_exits_1_when_a_view_differs_from_its_events(fresh):
    with fresh:
        fresh.apply({"tenants": [{"slug": "acme", "agents": [{"slug": "team", "kind": "team"}]}]})
        chat = fresh.start().api("acme").chat()
    assert "All 1 streams match" in fresh.run("verify").stdout
    with closing(sqlite3.connect(fresh.folder / "planloom.sqlite3")) as database, database:
        database.execute("UPDATE execution_stream SET view = json_set(view, '$.last_seq', 7)")
    done = fresh.run("verify", check=False)
    assert done.returncode == 1
    assert f"conversation {chat.id}: its view differs" in done.stdout
