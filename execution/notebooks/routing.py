"""Routes a message to a notebook agent: a new plan, direct work, or an answer in words."""

from execution.conversations.commands import StartPlan
from execution.conversations.events import MessageReceived
from execution.conversations.starting import answer_with
from execution.conversations.state import Conversation
from execution.driving.counsel import counsel_of
from execution.driving.workbench import Workbench
from execution.projects.files import describe_files
from planning.decisions.route import Routing
from planning.decisions.verdict import wants_code
from planning.prompts.rendering import Situation
from tenants.threads import in_thread


async def route_to_notebook(
    message: MessageReceived, situation: Situation, chat: Conversation, bench: Workbench
) -> StartPlan:
    turn, slug = message.turn, situation.agent.slug
    if message.plan:
        return answer_with(turn, Routing(route="plan"), situation, "notebook")
    if await wants_code(counsel_of(bench, slug), situation):
        return answer_with(turn, Routing(route="cells"), situation, "cells")
    files = await in_thread(describe_files)(str(chat.project))
    context = "\n".join(f'File "{each.id}": {each.description}' for each in files)
    return answer_with(turn, Routing(route="answer"), situation, "discuss", context=context)
