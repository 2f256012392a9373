"""Building and running cells in a real kernel, by plan and by hand."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID, uuid4

import nbformat
import pytest
from nbclient import NotebookClient

from tests.kernels.harness import scratches_holding
from tests.support.api import until
from tests.support.deployment import sql
from tests.support.model_server import Reply
from tests.support.projects import CSV, Project, analyst, at_stage, cell, document, give, sketch
from tests.support.team import purpose

pytestmark = pytest.mark.both_modes

WAIT = "import time\nprint('waiting', flush=True)\ntime.sleep(60)"


def execute(project, *cells):
    chat = project.chat()
    chat.submit(*cells)
    give(chat, "execute")
    return chat


def nodes(chat):
    return [step["status"] for step in chat.plan()["steps"]]


def test_a_failure_skips_only_what_needed_it_and_a_persons_code_is_never_rewritten(project, model):
    cells = (
        cell("a", "rows = [1]"),
        cell("b", "rows.append(2)\n1 / 0"),
        cell("c", "print(rows)"),
        cell("d", "print('own')"),
    )
    chat = execute(project, *cells, cell("e", "print('after')", "b"))
    plan = at_stage(chat, "complete")
    assert nodes(chat) == project.statuses() == ["done", "failed", "skipped", "done", "skipped"]
    assert plan["banner"] == "2 of 5 steps completed, 1 failed, 2 skipped"
    assert "ZeroDivisionError" in plan["steps"][1]["error"]
    assert "code" not in map(purpose, model.calls)

    broken = project.call("GET")["cells"][1]
    project.call("PATCH", f"/cells/{broken['id']}", {"source": "rows = [2]", "edits": 0})
    project.call("PATCH", f"/cells/{broken['id']}", {"source": "rows = [3]", "edits": 0}, 409)
    assert project.run("from", broken["id"]) == ["", "", "[2]", "own", "after"]
    assert (nodes(chat), chat.plan()["stage"]) == (["done"] * 5, "complete")


def test_direct_work_is_repaired_from_its_traceback_on_fresh_state(project, model):
    draft = document(sketch("s1", "rows = [1]"), sketch("s2", "rows.append(2)\nprnt(rows)", "s1"))
    model.script = analyst(draft=draft, code="```python\nrows.append(2)\nprint(rows)\n```")
    chat = project.chat()
    chat.say("List the rows")
    assert chat.replies(seconds=60)[0].startswith("2 of 2 cells ran. These ran more than once: Do s1, Do s2.")
    assert (chat.state()["plans"], project.printed()) == ([], ["", "[1, 2]"])
    assert "-prnt(rows)\n+print(rows)" in project.call("GET")["cells"][1]["diff"]
    assert "NameError" in next(call.text for call in model.calls if purpose(call) == "code")


def test_repairs_are_bounded(project, model):
    model.script = analyst(draft=document(sketch("s1", "bad0")), code=["bad1", "bad2", "bad3"])
    chat = project.chat()
    chat.say("Count the rows")
    assert chat.replies(seconds=60)[0].startswith("0 of 1 cells ran.")
    assert project.call("GET")["cells"][0]["source"] == "bad2"


def test_a_build_with_the_model_down_ends_and_says_so(in_review, model):
    model.script = analyst(code=Reply(status=500))
    give(in_review, "execute")
    assert at_stage(in_review, "complete")["progress"]["failed"] == 2


def test_output_arrives_live_and_the_kernel_survives_an_interrupt_but_not_a_restart(project):
    project.add("x = 7"), project.add(WAIT)
    project.call("POST", "/run", {"scope": "all"})
    until(lambda: project.printed()[1] == "waiting", seconds=60)
    assert project.call("POST", "/interrupt")["activity"] is None
    last = project.add("print(x)")
    assert project.run("one", last)[2] == "7"
    project.call("POST", "/restart")
    project.run("one", last)
    assert project.statuses()[2] == "failed"


def test_cells_read_uploads_and_what_they_write_can_be_downloaded_but_a_link_cannot(project):
    project.call("PUT", "/files/in/sales.csv", CSV)
    project.add("open('out.txt', 'w').write(open('in/sales.csv').read().upper())")
    project.add("import os\nos.symlink('/proc/self/environ', 'link')")
    project.run()
    assert [each["path"] for each in project.call("GET", "/files")["results"]] == ["in/sales.csv", "out.txt"]
    assert project.call("GET", "/files/out.txt") == CSV.upper()
    for path in ("%2E%2E/escape", "a%00b", "in", "out.txt/below"):
        project.call("PUT", f"/files/{path}", b"x", 422)


def test_nul_and_lone_surrogates_in_cell_output_are_stored_cleanly(project):
    chat = execute(project, cell("a", "print('a\\0b')\nraise ValueError('\\ud800')"))
    at_stage(chat, "complete")
    assert project.printed() == ["a\ufffdb"]


def test_an_exported_notebook_is_valid_runs_elsewhere_and_imports_unchanged(project, tmp_path):
    at_stage(
        execute(
            project,
            cell("a", "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nn = 6"),
            cell("b", "print(n * 7)"),
        ),
        "complete",
    )
    exported = project.call("GET", "/notebook")
    notebook = nbformat.reads(json.dumps(exported), as_version=4)
    nbformat.validate(notebook)
    assert any("image/png" in output.get("data", {}) for output in notebook.cells[0].outputs)
    NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": tmp_path}}).execute()
    assert notebook.cells[1].outputs[0].text == "42\n"

    copy = Project.of(project.api)
    copy.call("PUT", "/notebook", exported)
    copy.call("PUT", "/notebook", {"cells": "nonsense"}, 422)
    assert copy.call("GET", "/notebook") == exported


def test_cancelling_a_plan_frees_the_project_for_the_next(deployment, project):
    first = execute(project, cell("a", WAIT))
    until(lambda: project.printed() == ["waiting"], seconds=60)
    project.call("PUT", "/notebook", project.call("GET", "/notebook"), 409)
    stored = f"SELECT count(*) FROM execution_cellrun WHERE project = '{UUID(project.id).hex}'"
    assert sql(deployment, stored) == [(1,)]
    waiting = project.chat().submit(cell("a", "print('next')"))
    project.api.expect(200, "POST", f"/plans/{waiting['id']}/verdict", {"verdict": "execute", "revision": 1})
    assert len(project.statuses()) == 1
    running = first.state()["plans"][0]["id"]
    assert first.user.expect(200, "POST", f"/plans/{running}/cancel")["stage"] == "cancelled"
    at_stage(first, "complete")
    assert project.printed()[1] == "next"


def test_a_stalled_plan_is_resumed_once_and_reruns_only_what_is_needed(deploy, model):
    model.script = analyst()
    with deploy() as deployment:
        project = Project.of(deployment.api("acme"))
        slow = "import os, time\nprint('started', flush=True)\n"
        slow += "time.sleep(0 if os.path.exists('go') else 60)\nprint(x)"
        first, second = (
            execute(project, cell("x", "x = 5"), cell("aside", "print('aside')"), cell("slow", slow)),
            project.chat(),
        )
        until(lambda: project.printed()[2:] == ["started"], seconds=60)
        holder = deployment.engine
        if deployment.production:
            holder.send_signal(signal.SIGSTOP)
        else:
            holder.kill(), holder.wait()
        deployment.restart_engine()
        plan = until(lambda: (plan := second.plan())["stalled"] and plan)
        assert (plan["actions"], nodes(second)) == (["resume", "cancel"], ["done", "done", "pending"])

        project.call("PUT", "/files/go", b"1")
        with ThreadPoolExecutor() as pool:
            presses = pool.map(
                lambda chat: chat.user.call("POST", f"/plans/{plan['id']}/resume").status, (first, second)
            )
        assert sorted(presses) == [200, 409]
        holder.send_signal(signal.SIGCONT)
        at_stage(second, "complete")
        assert project.printed() == ["", "aside", "started\n5"]
        assert [event["data"]["step"] for event in second.events("step_started")] == [
            "x",
            "aside",
            "slow",
            "x",
            "slow",
        ]
        assert len(second.events("resumed")) == 1


def test_an_upload_made_while_a_cell_runs_is_not_overwritten_by_it(project):
    flag = uuid4().hex
    project.add(
        f"import os, time\nopen('d.txt', 'w').write('cell')\nopen('{flag}', 'w').close()\n"
        f"print('waiting', flush=True)\nwhile os.path.exists('{flag}'): time.sleep(0.02)"
    )
    project.call("POST", "/run", {"scope": "all"})
    until(lambda: project.printed() == ["waiting"], seconds=60)
    project.call("PUT", "/files/d.txt", b"upload")
    scratches_holding(flag)[0].unlink()
    until(lambda: "d.txt was not kept" in project.printed()[0])
    assert project.call("GET", "/files/d.txt") == b"upload"


def test_source_that_the_kernel_cannot_even_read_fails_at_once(project):
    project.add("y = " + "+".join(["1"] * 3000))
    project.add("print('next')")
    assert project.run()[1] == "next"
