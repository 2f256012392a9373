"""Runs a step on a member that is an HTTP service."""

import json
from functools import partial
from uuid import UUID, uuid5

from execution.driving.workbench import Workbench
from execution.plans.commands import FailStep, FinishStep
from execution.plans.requests import request_of
from execution.plans.state import Plan
from planning.graph.steps import AgentStep
from tenants.outbound.guard import OutboundError
from tenants.outbound.signing import NoSigningSecret, signer
from tenants.problems import Malformed, read_json
from tenants.text import storable

MAX_ANSWER_BYTES = 1_000_000


async def call_service(url: str, step: AgentStep, plan: Plan, bench: Workbench) -> FinishStep | FailStep:
    actor = f"member:{step.member}"
    fail = partial(FailStep, step.id, actor=actor)
    body, tenant = request_of(bench.stream, plan, plan.runs[step.id]), await bench.tenant()
    # The same call has the same key. Only another pass, or a correction of its inputs, is another call.
    key = str(uuid5(UUID(bench.stream), json.dumps(body)))
    try:
        answer = await bench.tools.outbound.post_json(
            url,
            body,
            reach=await bench.reach(),
            headers={"Idempotency-Key": key},
            sign=signer(tenant, key),
            seconds=plan.settings.step_timeout,
            max_bytes=MAX_ANSWER_BYTES,
        )
    except NoSigningSecret as trouble:
        return fail("error", str(trouble), False)
    except OutboundError as trouble:
        return failure_of(step.id, trouble, actor=actor)
    status = answer.status
    if not 200 <= status < 300:
        # A redirect often follows a success, and a proxy's 502 or 504 says nothing of what lies behind it.
        unknown = status < 400 or status in (502, 504)
        worth_retrying = status >= 500 or status in (408, 409, 425, 429)
        error = f"The member answered with status {status}."
        return fail("outcome_unknown" if unknown else "error", error, worth_retrying, answer.retry_after or 0)
    try:
        content = read_json(answer.body)
    except Malformed:
        content = None
    if isinstance(content, dict) and isinstance(output := content.get("output"), str):
        return FinishStep(step.id, storable(output), actor=actor)
    # It reported success, so it has probably acted.
    return fail("outcome_unknown", f'The member answered {status}, but not with {{"output": "..."}}.')


def failure_of(step: str, trouble: OutboundError, *, actor: str) -> FailStep:
    sent = trouble.kind not in ("forbidden", "unreachable")
    worth_retrying = trouble.kind not in ("forbidden", "too_large")
    return FailStep(
        step, "outcome_unknown" if sent else "error", storable(str(trouble)), worth_retrying, actor=actor
    )
