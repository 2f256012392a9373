"""The OpenAPI document, made from the views once in each process."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator

from realtime.agui.requests import RunAgentInput, RunQuery, ThreadQuery
from tenants.access.callers import BACKENDS, PARTICIPANTS, Role
from tenants.rest.errors import PROBLEM_JSON, ProblemBody
from tenants.rest.shapes import PLACE, fill_placeholders, placeholder

BINARY = {"schema": {"type": "string", "format": "binary"}}
ROLES: dict[Role, str] = {
    "admin": "admin key",
    "developer": "developer key",
    "server": "server key",
    "client": "client key",
    "user": "conversation token",
    "person": "workspace token",
}


@cache
def openapi() -> dict[str, Any]:
    generator: Any = SchemaGenerator()  # type: ignore[no-untyped-call]
    document: dict[str, Any] = generator.get_schema(public=True)
    paths = document["paths"]
    for path, _, method, view in generator.endpoints:
        call = paths[path][method.lower()]
        call["x-roles"] = _named(view.cls.roles[method])
        for answer in call["responses"].values():
            if answer.get("content", {}).get("application/json") == BINARY:
                answer["content"] = {"application/octet-stream": BINARY}
    # These two are served from the event loop, so no view describes them.
    for path, name, roles, query in (
        ("/api/v1/conversations/{id}/ag-ui", "run_conversation", PARTICIPANTS, RunQuery),
        ("/api/v1/agents/{slug}/ag-ui", "run_agent", BACKENDS, ThreadQuery),
    ):
        paths[path] = {"post": _run(path, name, roles, query.model_json_schema()["properties"])}
    fill_placeholders(document)
    return document


def _named(roles: Collection[Role]) -> list[str]:
    return [name for role, name in ROLES.items() if role in roles]


def _run(path: str, name: str, roles: Collection[Role], query: dict[str, Any]) -> dict[str, Any]:
    wanted = {"$ref": PLACE + placeholder(RunAgentInput, "validation")}
    problem = {"$ref": PLACE + placeholder(ProblemBody, "serialization")}
    (target,) = re.findall("{(.*)}", path)
    return {
        "operationId": name,
        "description": "One AG-UI 1.0 run, as server-sent events.",
        "tags": ["ag-ui"],
        "x-roles": _named(roles),
        "security": [{"bearer": []}],
        "parameters": [
            {"in": "path", "name": target, "required": True, "schema": {"type": "string"}},
            *({"in": "query", "name": key, "schema": each["anyOf"][0]} for key, each in query.items()),
        ],
        "requestBody": {"required": True, "content": {"application/json": {"schema": wanted}}},
        "responses": {
            "200": {"description": "Done.", "content": {"text/event-stream": {"schema": {"type": "string"}}}},
            "default": {
                "description": "The call was refused.",
                "content": {PROBLEM_JSON: {"schema": problem}},
            },
        },
    }
