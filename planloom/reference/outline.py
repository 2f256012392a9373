"""Lays the OpenAPI document out for reading."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

Schema = dict[str, Any]

LIMITS = {
    "minimum": "at least {:,.10g}",
    "maximum": "at most {:,.10g}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}


class Row(NamedTuple):
    name: str
    type: SafeString
    required: bool
    about: SafeString


class Part(NamedTuple):
    title: str
    type: SafeString | str
    rows: list[Row]
    about: SafeString | str = ""


class Call(NamedTuple):
    id: str
    method: str
    path: str
    about: SafeString
    roles: list[str]
    parts: list[Part]


def calls_by_tag(document: Schema) -> dict[str, list[Call]]:
    found, shapes = defaultdict(list), document["components"]["schemas"]
    for path, methods in sorted(document["paths"].items()):
        for method, call in methods.items():
            about, parts = _prose(call.get("description", "")), list(_parts(call, shapes))
            found[call["tags"][0]].append(
                Call(call["operationId"], method.upper(), path, about, call["x-roles"], parts)
            )
    return dict(sorted(found.items()))


def shapes_of(document: Schema) -> list[Part]:
    return [
        Part(name, _type(shape), _rows(shape), _prose(shape.get("description", "")))
        for name, shape in sorted(document["components"]["schemas"].items())
    ]


def _parts(call: Schema, shapes: Schema) -> Iterator[Part]:
    if query := [each for each in call.get("parameters", ()) if each["in"] == "query"]:
        yield Part("Query", "", [_row(q["name"], q["schema"] | q, q.get("required", False)) for q in query])
    answers = {f"Answer {status}": each for status, each in call["responses"].items() if status != "default"}
    for title, body in {"Body": call.get("requestBody", {}), **answers}.items():
        for media, content in body.get("content", {}).items():
            schema = content["schema"]
            shape = shapes[_name(schema)] if "$ref" in schema else schema
            yield Part(title, _type(schema) if "$ref" in schema else media, _rows(shape))


def _rows(shape: Schema) -> list[Row]:
    required = shape.get("required", ())
    return [_row(name, each, name in required) for name, each in shape.get("properties", {}).items()]


def _row(name: str, schema: Schema, required: bool) -> Row:
    facts = [
        words.format(each[key])
        for each in (schema, *schema.get("anyOf", ()))
        for key, words in LIMITS.items()
        if key in each
    ]
    if isinstance(default := schema.get("default"), int | float | str) and default != "":
        facts.append(f"default `{json.dumps(default)}`")
    limits = ", ".join(facts)
    about = f"{schema.get('description', '')} {limits[:1].upper()}{limits[1:]}{'.' * bool(limits)}"
    return Row(name, _type(schema), required, _prose(about))


def _type(schema: Schema) -> SafeString:
    if "$ref" in schema:
        return format_html('<a href="#{0}">{0}</a>', _name(schema))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _either(map(_type, choices))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return _either(format_html("<code>{}</code>", json.dumps(value)) for value in values)
    if "items" in schema:
        return format_html("list of {}", _type(schema["items"]))
    if isinstance(inner := schema.get("additionalProperties"), dict):
        return format_html("map to {}", _type(inner))
    return escape(schema.get("format") or schema.get("type", "anything"))


def _either(types: Iterable[SafeString]) -> SafeString:
    return format_html_join(" | ", "{}", ((each,) for each in types))


def _name(reference: Schema) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def _prose(text: str) -> SafeString:
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text.strip())))
