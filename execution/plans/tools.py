"""A model member's tools: choosing the next call, and making one that the log has recorded."""

from execution.driving.workbench import Workbench
from execution.plans.commands import CallTool, FailStep, FinishTool, RequestTool
from execution.plans.events import ToolRequested
from execution.plans.services import MAX_ANSWER_BYTES, failure_of
from execution.plans.state import Plan, Run
from planning.agents.members import Member, ToolServer
from planning.decisions.tools import NO_TOOL, arguments_prompt, choice_prompt, read_arguments, read_choice
from tenants.gateway.calls import Prompt
from tenants.outbound.guard import OutboundError
from tenants.outbound.mcp import call_tool, list_tools
from tenants.outbound.tools import Tool
from tenants.text import storable

LISTING_SECONDS = 15


async def next_tool(
    member: Member, run: Run, prompt: Prompt, plan: Plan, bench: Workbench
) -> RequestTool | FailStep | None:
    """None when the member is ready to answer."""
    id, slug, actor = run.step.id, plan.brief.agent.slug, f"member:{member.name}"
    if len(run.results) >= plan.settings.max_tool_rounds:
        return None
    try:
        offered = await _offered(member, bench)
    except OutboundError as trouble:
        return FailStep(id, "error", storable(str(trouble)), trouble.kind != "forbidden", actor=actor)
    except LookupError as mistake:
        return FailStep(id, "error", str(mistake), False, actor=actor)
    name = read_choice(
        await bench.ask("chat", choice_prompt(prompt, [tool for tool, _ in offered.values()]), agent=slug)
    )
    if name == NO_TOOL:
        return None
    if name not in offered:
        return FailStep(id, "error", "The model's choice of tool was unreadable.", actor=actor)
    tool, server = offered[name]
    arguments = read_arguments(await bench.ask("chat", arguments_prompt(prompt, tool), agent=slug), tool)
    if arguments is None:
        return FailStep(id, "error", f"The model's arguments for {name} were unreadable.", actor=actor)
    if any((call.tool, call.arguments) == (name, arguments) for call, _ in run.results):
        # A model that asks for the same call again is going in circles, and the tool may act twice.
        return None
    call = ToolRequested(
        step=id,
        url=server.url,
        tool=name,
        arguments=arguments,
        repeatable=name in server.idempotent,
        approver=server.approver(name),
    )
    return RequestTool(call, actor=actor)


async def run_tool(work: CallTool, plan: Plan, bench: Workbench) -> FinishTool | FailStep:
    call = plan.runs[work.step].call
    assert call is not None
    try:
        result = await call_tool(
            call.url,
            call.tool,
            call.arguments,
            outbound=bench.tools.outbound,
            reach=await bench.reach(),
            headers={},
            seconds=plan.settings.step_timeout,
            max_bytes=MAX_ANSWER_BYTES,
        )
    except OutboundError as trouble:
        return failure_of(work.step, trouble, actor=f"tool:{call.tool}"[:200])
    return FinishTool(
        work.step,
        f"Error: {result.text}" if result.is_error else result.text,
        actor=f"tool:{call.tool}"[:200],
    )


async def _offered(member: Member, bench: Workbench) -> dict[str, tuple[Tool, ToolServer]]:
    offered: dict[str, tuple[Tool, ToolServer]] = {}
    for server in member.tools:
        tools = await list_tools(
            server.url,
            outbound=bench.tools.outbound,
            reach=await bench.reach(),
            headers={},
            seconds=LISTING_SECONDS,
        )
        guarded = set(server.approval) if isinstance(server.approval, dict) else set()
        if unknown := guarded - {tool.name for tool in tools}:
            # A misspelt or renamed tool would otherwise run with no approval at all.
            raise LookupError(
                f"Approval is set for tools that the server does not have: {', '.join(sorted(unknown))}."
            )
        for tool in tools:
            if server.only is None or tool.name in server.only:
                offered.setdefault(tool.name, (tool, server))
    return offered
