"""What a step sends out. The same function fills an approval card, so the card cannot show anything else."""

from typing import Any

from execution.plans.state import Plan, Run


def request_of(id: str, plan: Plan, run: Run) -> dict[str, Any]:
    if run.call:
        return {"tool": run.call.tool, "arguments": run.call.arguments}
    step = run.step
    request = {
        "plan": id,
        "step": step.id,
        "request": plan.brief.request,
        "instructions": step.instructions,
        "inputs": {need.id: output for need, output in plan.inputs(step)},
    }
    return {**request, "pass": len(run.passes) + 1, "previous": run.passes[-1]} if run.passes else request
