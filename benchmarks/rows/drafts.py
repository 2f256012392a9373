"""What the validator makes of a real model's plans, in GNN4TaskPlan's format of `nodes` and `links`."""

import json
from collections import Counter
from typing import Any

from benchmarks.harness.rig import Rig
from planning.agents.spec import AgentSpec
from planning.graph.validator import validate
from tenants.problems import Invalid


def as_plan(case: dict[str, Any]) -> dict[str, object]:
    """The format names a step by its member, so that name is its id. Nothing is repaired."""
    links = [link if isinstance(link, dict) else {} for link in case["links"]]
    tasks = [node.get("task") if isinstance(node, dict) else node for node in case["nodes"]]
    steps: list[dict[str, Any]] = [
        {
            "id": task,
            "title": task,
            "member": task,
            "needs": [link.get("source") for link in links if link.get("target") == task],
        }
        for task in tasks
    ]
    # A link into a step that does not exist has no `needs` to stand in, so the last step carries it.
    if steps and (dangling := [link.get("target") for link in links if link.get("target") not in tasks]):
        steps[-1]["needs"] += dangling
    return {"title": "A draft", "steps": steps}


async def drafts(rig: Rig) -> None:
    """The validator on a real model's plans. It needs --data."""
    if (folder := rig.data) is None:
        print("Not run: give --data a folder with drafts.jsonl and the teams that it names.")
        return
    cases = [json.loads(line) for line in (folder / "drafts.jsonl").read_bytes().splitlines()]
    teams = {
        name: AgentSpec(slug="team", kind="team", members=json.loads((folder / name).read_bytes()))
        for name in {case["team"] for case in cases}
    }
    plans = [(as_plan(case), teams[case["team"]]) for case in cases]
    row = rig.row(f"The validator on {len(plans)} drafts", per="draft")
    for label in rig.interleaved(["Planloom"]):
        found: Counter[str] = Counter()
        async with rig.meter.lap(row, label, len(plans)):
            for plan, team in plans:
                try:
                    validate(plan, team)
                    found["valid"] += 1
                except Invalid as invalid:
                    found.update({"refused", *(fault.code for fault in invalid.faults)})
    row.notes.append(", ".join(f"{count} {outcome}" for outcome, count in found.most_common()))
