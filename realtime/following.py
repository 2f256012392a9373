"""How a socket or an AG-UI run begins to follow a conversation."""

from contextlib import AsyncExitStack
from functools import partial
from typing import Any

import orjson

from execution.access import find_stream
from execution.conversations.reading import transcript
from execution.conversations.shapes import Transcript
from execution.models import Stream
from realtime.hub import Hub
from realtime.outbox import Frame, Outbox
from tenants.access.admission import Peer
from tenants.access.callers import Caller
from tenants.threads import in_thread


async def follow(
    stack: AsyncExitStack, hub: Hub, outbox: Outbox, caller: Caller, conversation: str, *, after: int = 0
) -> tuple[Stream, Transcript]:
    """Returns a snapshot and the row that it was read at. Until `stack` closes, `outbox` gets the rest."""
    find = partial(in_thread(find_stream), caller)
    earlier = await find("conversation", conversation)
    await stack.enter_async_context(hub.follow(earlier, outbox))
    if project := earlier.project and str(earlier.project):
        await stack.enter_async_context(hub.follow(await find("project", project), outbox))
        notebook = await find("project", project)
        frame_text = orjson.dumps({"type": "notebook", "notebook": notebook.view}).decode()
        outbox.put(Frame(frame_text, notebook.version, "notebook", project, "notebook"))
    row = await find("conversation", conversation)
    shown = await in_thread(transcript)(row, after=after)
    outbox.start_after(shown, row)
    return row, shown


def peer_of(scope: Any) -> Peer:
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    return Peer(headers.get(b"origin"), headers.get(b"host", ""), (scope.get("client") or [""])[0])
