"""Channels as its tutorial has it: a consumer for each socket, in a group. On uvicorn, as Planloom is."""

import os
import sys
from typing import Any

import uvicorn
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import URLRouter
from django.conf import settings
from django.urls import path

from benchmarks.contenders.layers import stock_layers


class Follower(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        self.group = self.scope["url_route"]["kwargs"]["group"]
        await self.channel_layer.group_add(self.group, self.channel_name)
        await self.accept()

    async def disconnect(self, code: int) -> None:
        await self.channel_layer.group_discard(self.group, self.channel_name)

    async def frame(self, event: dict[str, Any]) -> None:
        await self.send(event["text"])


if __name__ == "__main__":
    settings.configure(CHANNEL_LAYERS={"default": stock_layers(os.environ["REDIS_URL"])[os.environ["LAYER"]]})
    consumer: Any = Follower.as_asgi()
    routes: list[Any] = [path("<group>", consumer)]
    uvicorn.run(
        URLRouter(routes),
        host="127.0.0.1",
        port=int(sys.argv[1]),
        lifespan="off",
        log_level="warning",
        ws_per_message_deflate=False,
    )
