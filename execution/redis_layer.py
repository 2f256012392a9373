"""Channels' pub/sub layer, with a way to send to many groups in one round trip."""

from collections.abc import Mapping
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer


class PipelinedLayer(RedisPubSubChannelLayer):  # type: ignore[misc]
    async def group_send_all(self, messages: Mapping[str, Any]) -> None:
        # The layer's own sends wait for each other, and on a busy loop each wait is milliseconds.
        layer = self._get_layer()
        (shard,) = layer._shards
        shard._ensure_redis()
        async with shard._redis.pipeline(transaction=False) as pipeline:
            for group, message in messages.items():
                pipeline.publish(layer._get_group_channel_name(group), self.serialize(message))
            await pipeline.execute()
