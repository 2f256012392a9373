"""Which tool a member calls next, and with what. Two closed questions work on every kind of endpoint."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson

from planning.decisions.answers import TEXT, one_of, read_object, read_word
from planning.prompts.rendering import closed_object, plain_text
from tenants.gateway.calls import Completion, Line, Prompt
from tenants.outbound.tools import Tool

NO_TOOL = "(none)"
PLAIN_TYPES = ("string", "integer", "number", "boolean")
LARGEST_ARGUMENTS = 100_000


def _continued(prompt: Prompt, text: str, **changes: Any) -> Prompt:
    last = Line("user", f"{prompt.lines[-1].text}\n\n{text.strip()}")
    return replace(prompt, lines=(*prompt.lines[:-1], last), **changes)


def with_results(prompt: Prompt, results: Sequence[tuple[str, dict[str, Any], str]]) -> Prompt:
    return _continued(prompt, plain_text("tool_results", results=results)) if results else prompt


def choice_prompt(prompt: Prompt, tools: Sequence[Tool]) -> Prompt:
    schema = closed_object(tool=one_of(*(tool.name for tool in tools), NO_TOOL))
    question = plain_text("tool_choice", tools=tools, no_tool=NO_TOOL)
    return _continued(prompt, question, schema=schema, max_tokens=100, temperature=0.1)


def read_choice(answer: Completion) -> str | None:
    return read_word(answer, "tool")


def arguments_prompt(prompt: Prompt, tool: Tool) -> Prompt:
    fields = _flat_fields(tool)
    schema = closed_object(json=TEXT) if fields is None else closed_object(**fields)
    question = plain_text("tool_arguments", tool=tool, as_text=fields is None)
    return _continued(prompt, question, schema=schema, temperature=0.1)


def read_arguments(answer: Completion, tool: Tool) -> dict[str, Any] | None:
    if _flat_fields(tool) is None:
        answer = replace(answer, text=read_word(answer, "json") or "")
    if (arguments := read_object(answer)) is None:
        return None
    try:
        # What is stored and shown for approval must be exactly what is sent.
        text = orjson.dumps(arguments).decode()
    except TypeError:
        return None
    if len(text) > LARGEST_ARGUMENTS or "\\u0000" in text or not _plain_numbers(arguments):
        return None
    return {name: value for name, value in arguments.items() if value is not None}


def _plain_numbers(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_plain_numbers, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or abs(value) < 2**53


def _flat_fields(tool: Tool) -> dict[str, Any] | None:
    """The tool's parameters as a schema that strict endpoints accept, or None if they are not all plain."""
    properties, required = tool.input_schema.get("properties", {}), tool.input_schema.get("required", [])
    if not (isinstance(properties, dict) and isinstance(required, list) and properties):
        return None
    fields = {}
    for name, schema in properties.items():
        if not isinstance(schema, dict) or schema.get("type") not in PLAIN_TYPES:
            return None
        plain = {key: schema[key] for key in ("type", "enum") if key in schema}
        fields[name] = plain if name in required else {"anyOf": [plain, {"type": "null"}]}
    return fields
