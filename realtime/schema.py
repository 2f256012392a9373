"""The published JSON Schemas, from which clients generate their types and editors check a bundle."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from execution.log.shapes import LoggedEvent
from planning.bundles.spec import Bundle
from realtime.frames import ServerFrame
from realtime.requests import Hello, Request
from realtime.webhooks.notices import Notice

#: By name: its title, its shape, and whether the server reads it ("validation") or writes it.
PUBLISHED: dict[str, tuple[str, Any, JsonSchemaMode]] = {
    "frames": ("ServerFrame", ServerFrame, "serialization"),
    "client-frames": ("ClientFrame", Hello | Request, "validation"),
    "events": ("LoggedEvent", LoggedEvent, "serialization"),
    "webhooks": ("Webhook", Notice, "serialization"),
    "bundle": ("Bundle", Bundle, "validation"),
}


@cache
def json_schema(name: str) -> dict[str, Any]:
    title, shape, mode = PUBLISHED[name]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        **TypeAdapter(shape).json_schema(mode=mode),
    }
