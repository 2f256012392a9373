"""Gives each pydantic model one name in the OpenAPI schema.

drf-spectacular names them by class, so of two with one name it would describe the second as the first.
"""

import json
import re
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

PLACE = "#/components/schemas/"

_shapes: dict[str, tuple[type[BaseModel], JsonSchemaMode]] = {}


class Done(BaseModel):
    """There is nothing more to tell."""


def placeholder(model: type[BaseModel], mode: JsonSchemaMode) -> str:
    _shapes[name := f"shape{id(model)}{mode}"] = (model, mode)
    return name


class _Placeholders(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = "pydantic.BaseModel"
    match_subclasses = True
    priority = 1

    def get_name(self, auto_schema: object, direction: str) -> str:
        return placeholder(self.target, "validation" if direction == "request" else "serialization")

    def map_serializer(self, auto_schema: object, direction: str) -> dict[str, Any]:
        return {"description": "A placeholder."}


def fill_placeholders(document: dict[str, Any]) -> None:
    paths, pattern = json.dumps(document["paths"]), re.compile(f"{PLACE}(?:Patched)?(shape[0-9]+[a-z]+)")
    used = [_shapes[name] for name in dict.fromkeys(pattern.findall(paths))]
    references, shapes = models_json_schema(used, ref_template=PLACE + "{model}")
    document["paths"] = json.loads(pattern.sub(lambda found: references[_shapes[found[1]]]["$ref"], paths))
    document["components"]["schemas"] = shapes["$defs"]
