"""The TypeScript client as `npm pack` makes it, in a project of its own."""

import json
import subprocess
from pathlib import Path

import pytest

from planloom.demo.programs import NODE, locate
from tests.support.manual import FENCED, example
from tests.support.packed import npm_environment, packed_client
from tests.support.team import draft, script, step

FRONTEND = Path(__file__).parents[2] / "frontend"
PROGRAM = """
import { ask, ChatClient, type PlanView, RefusedError } from "planloom-client";

declare const process: { argv: string[] };
const [origin = "", key = ""] = process.argv.slice(2);

const client = new ChatClient({ origin, key, agent: "team" });
const stages = new Set<PlanView["stage"]>();
client.store.subscribe(() => client.store.get().transcript.plans.forEach(({ stage }) => stages.add(stage)));
const reply: string = await ask(client, "Look it up");
client.close();

const stranger = new ChatClient({ origin, key, agent: "nobody" });
const refusal = await ask(stranger, "Hi").catch((error) => error);
const status = refusal instanceof RefusedError && refusal.problem.status;
stranger.close();

// @ts-expect-error The declarations are read, and are not `any`.
stages.has("no such stage");
console.log(JSON.stringify({ reply, stages: [...stages], status }));
"""


@pytest.mark.usefixtures("service")
def test_node_programs_and_the_manuals_compile_against_it_chat_and_exit(deployment, api, model):
    model.script = script(draft=draft(step("a")))
    project, node = packed_client(), locate(NODE)
    (project / "main.mts").write_text(PROGRAM)
    readme = dict(FENCED.findall((FRONTEND / "client" / "README.md").read_text()))
    printed = {"manual": example("docs/clients.md", "ts"), "readme": readme["ts"]}
    for name, code in printed.items():
        ours = code.replace("http://127.0.0.1:8000", api.url).replace("pl_client_…", api.secret)
        (project / f"{name}.mts").write_text(ours.replace("studio", "team"))

    def run(*command):
        done = subprocess.run(
            command, cwd=project, env=npm_environment(), capture_output=True, text=True, timeout=90
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    flags = ["--strict", "--module", "nodenext", "--target", "es2022"]
    run(FRONTEND / "node_modules/.bin/tsc", *flags, *project.glob("*.mts"))
    # Node 20 keeps its WebSocket behind this flag.
    result = json.loads(run(node, "--experimental-websocket", "main.mjs", f"{api.url}/", api.secret))
    assert result["reply"] == "a done"
    assert result["stages"][-1] == "complete"
    assert result["status"] == 404
    for name in printed:
        assert run(node, "--experimental-websocket", f"{name}.mjs").endswith("a done\n")
