"""Builds a prompt from a template, which sets `system`, `user` and optionally `examples`."""

from dataclasses import dataclass
from typing import Any

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined

from planning.agents.spec import AgentSpec
from tenants.gateway.calls import Line, Prompt

_templates = Environment(
    loader=PackageLoader("planning.prompts", "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass(frozen=True, kw_only=True)
class Situation:
    """What any prompt may draw on."""

    agent: AgentSpec
    request: str
    history: tuple[Line, ...] = ()
    locale: str | None = None
    facts: dict[str, Any]


def render(
    template: str,
    situation: Situation,
    *,
    max_tokens: int,
    temperature: float | None = None,
    schema: dict[str, Any] | None = None,
    earlier: tuple[Line, ...] = (),
    **values: object,
) -> Prompt:
    parts: Any = _templates.get_template(f"{template}.jinja").make_module({**vars(situation), **values})
    examples = [
        line
        for question, answer in getattr(parts, "examples", ())
        for line in (Line("user", question.strip()), Line("assistant", orjson.dumps(answer).decode()))
    ]
    return Prompt(
        system=parts.system.strip(),
        lines=(*examples, *earlier, Line("user", parts.user.strip())),
        max_tokens=max_tokens,
        temperature=temperature,
        schema=schema,
    )


def closed_object(**properties: object) -> dict[str, Any]:
    """The only kind of object schema that every provider's strict mode accepts."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def plain_text(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.jinja").render(values)
