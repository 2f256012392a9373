"""The settings of stock Channels' two Redis layers, for its server and its publisher alike."""

from benchmarks.harness.work import Json

QUEUES, PUB_SUB = "Channels, RedisChannelLayer", "Channels, RedisPubSubChannelLayer"


def stock_layers(redis: str) -> dict[str, Json]:
    # redis-py's default timeout is no longer than the layer's blocking read, and kills idle consumers.
    hosts = [{"address": redis, "socket_timeout": None}]
    return {
        QUEUES: {
            "BACKEND": "channels_redis.core.RedisChannelLayer",
            # At the default of 100, it drops messages in a burst.
            "CONFIG": {"hosts": hosts, "prefix": "queues", "capacity": 100_000},
        },
        PUB_SUB: {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": hosts, "prefix": "pubsub"},
        },
    }
