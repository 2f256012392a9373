"""Reads a bundle from YAML or JSON."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from planning.bundles.spec import Bundle
from tenants.limits.nesting import TOO_DEEP, shallow
from tenants.problems import Malformed, TooLarge, parse

MAX_BYTES = 5_000_000
MAX_VALUES = 500_000


def read_bundle(path: Path, *, extra_endpoints: Sequence[dict[str, object]] = ()) -> Bundle:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    return parse_bundle(content, name=path.name, extra_endpoints=extra_endpoints)


def parse_bundle(content: bytes, *, name: str, extra_endpoints: Sequence[dict[str, object]] = ()) -> Bundle:
    data = parse_document(content, name=name)
    if not data:
        raise Malformed("The file describes nothing. A bundle has `endpoints`, `tenants` or both.")
    if extra_endpoints:
        data["endpoints"] = [*data.get("endpoints", ()), *extra_endpoints]
    return parse(Bundle, data)


def parse_document(content: bytes, *, name: str) -> Any:
    """JSON if `name` says so, and otherwise YAML."""
    if len(content) > MAX_BYTES:
        raise TooLarge(f"A file can be at most {MAX_BYTES:,} bytes. Split it into several.")
    try:
        if name.lower().endswith(".json") and content.strip():
            data = json.loads(content, object_pairs_hook=_mapping)
        else:
            data = _YamlReader().value(yaml.compose(content, yaml.SafeLoader))
    except RecursionError:
        raise Malformed(TOO_DEEP) from None
    except (yaml.reader.ReaderError, UnicodeError) as error:
        raise Malformed(f"The file is not clean UTF-8 text: {error}") from None
    except yaml.MarkedYAMLError as error:
        # Not str(error): that quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Malformed(f"Line {line}: {error.context or 'invalid YAML'}, {error.problem}.") from None
    except json.JSONDecodeError as error:
        raise Malformed(f"This is not valid JSON: {error}.") from None
    except (ValueError, OverflowError):
        raise Malformed("The file has a number or an escaped character that is out of range.") from None
    return shallow(data)


def _mapping(pairs: list[tuple[str, Any]], where: str = "") -> dict[str, Any]:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise Malformed(f'The key "{key}" appears twice in one object{where}. Keep one.')
        seen.add(key)
    # A key with nothing after it counts as left out.
    return {key: value for key, value in pairs if value is not None}


class _YamlReader:
    """Leaves scalars as typed, for the schema to convert: the region `no` and the model `1.10` stay text."""

    def __init__(self) -> None:
        self._values = 0

    def value(self, node: yaml.Node | None) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise TooLarge(f"With its aliases expanded, the file has over {MAX_VALUES:,} values.")
        if node is None or node.tag.endswith(":null"):
            return None
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._object(node)
        return node.value

    def _object(self, node: yaml.MappingNode) -> dict[str, Any]:
        where = f", which starts at line {node.start_mark.line + 1}"
        own = _mapping([(str(self.value(key)), self.value(item)) for key, item in node.value], where)
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise Malformed(f"Only objects can be merged into an object{where}.")
            own = base | own
        return own
