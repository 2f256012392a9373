"""What the publisher needs of a channel layer, and embedded mode's. Production's is in `redis_layer`."""

from collections.abc import Mapping
from typing import Any, Protocol, cast

from channels.layers import InMemoryChannelLayer, channel_layers


class Layer(Protocol):
    async def group_send_all(self, messages: Mapping[str, Any]) -> None:
        """Send each group its message, in order."""


class MemoryLayer(InMemoryChannelLayer):
    async def group_send_all(self, messages: Mapping[str, Any]) -> None:
        for group, message in messages.items():
            await self.group_send(group, message)


def default_layer() -> Layer:
    return cast(Layer, channel_layers["default"])
