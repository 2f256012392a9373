"""The JSON Schema of the socket's frames, from which clients generate their types."""

from typing import Any

from pydantic import TypeAdapter

from realtime.frames import ServerFrame


def frame_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "ServerFrame",
        **TypeAdapter(ServerFrame).json_schema(mode="serialization"),
    }
