"""The ASGI application: Django on a bounded pool of threads, the websocket, and what they share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from typing import Any

from a2wsgi import WSGIMiddleware
from channels.layers import channel_layers
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import path, re_path

from execution.layers import default_layer
from execution.runtime import in_background, open_engine, open_runtime, tune_interpreter
from execution.upkeep import keep_up
from planloom.bodies import WholeBodies
from planloom.cors import CrossOrigin
from realtime.agui.endpoint import serve_run
from realtime.consumer import ConversationSocket
from realtime.hub import open_hub
from realtime.register import Register
from realtime.webhooks.courier import sending_webhooks

REQUEST_THREADS = 32
# Any of our answers fits in this many pieces, so a slow reader holds no thread.
WAITING_PIECES = 512


@asynccontextmanager
async def shared_state() -> AsyncIterator[dict[str, object]]:
    layer = channel_layers["default"]
    async with AsyncExitStack() as stack:
        stack.push_async_callback(layer.flush)
        runtime = await stack.enter_async_context(open_runtime(default_layer()))
        if settings.PRODUCTION:
            # Embedded mode starts faster for never importing Celery.
            from planloom.celery import Nudger

            nudger = Nudger()
            runtime.nudge_through(nudger.nudge)
            await stack.enter_async_context(in_background(nudger.run()))
        else:
            await stack.enter_async_context(open_engine(runtime))
        register = Register(settings.MAX_SOCKETS)
        await stack.enter_async_context(in_background(register.watch()))
        hub = await stack.enter_async_context(open_hub(layer))
        await stack.enter_async_context(in_background(keep_up(runtime.journal)))
        await stack.enter_async_context(sending_webhooks())
        yield {"runtime": runtime, "hub": hub, "register": register, "last_call": asyncio.Event()}


async def lifespan(scope: dict[str, Any], receive: Any, send: Any) -> None:
    await receive()
    async with shared_state() as state:
        scope["state"].update(state)
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})


async def no_such_socket(scope: dict[str, Any], receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


def with_runs(django: Any) -> Any:
    """An AG-UI run lasts as long as a turn, so it must not take one of Django's threads."""
    run: Any = serve_run
    routes: list[Any] = [
        path("api/v1/conversations/<uuid:id>/ag-ui", run),
        path("api/v1/agents/<slug:slug>/ag-ui", run),
        re_path("", django),
    ]
    router = URLRouter(routes)

    async def route(scope: Any, receive: Any, send: Any) -> None:
        await (router if scope["path"].endswith("/ag-ui") else django)(scope, receive, send)

    return route


def create_application() -> ProtocolTypeRouter:
    django: Any = get_wsgi_application()
    # Django would import every view during the first request.
    import_module(settings.ROOT_URLCONF)
    tune_interpreter()
    sockets: dict[str, Any] = {"conversation": ConversationSocket.as_asgi(), "unknown": no_such_socket}
    routes: list[Any] = [
        path("ws/v1/conversations/<uuid:id>", sockets["conversation"]),
        re_path("", sockets["unknown"]),
    ]
    return ProtocolTypeRouter(
        {
            "http": CrossOrigin(
                WholeBodies(with_runs(WSGIMiddleware(django, REQUEST_THREADS, WAITING_PIECES)))
            ),
            "websocket": URLRouter(routes),
            "lifespan": lifespan,
        }
    )
