"""Reads a file that a person wrote in YAML or JSON, and finds the line that a fault is about."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import yaml

from tenants.limits.nesting import MAX_NESTING, TOO_DEEP, shallow
from tenants.problems import Fault, Invalid, Malformed, Problem, TooLarge
from tenants.text import storable

MAX_BYTES = 20_000_000
MAX_VALUES = 500_000
STANDARD = "tag:yaml.org,2002:"
MERGE = f"{STANDARD}merge"
#: What explains a syntax error better than the parser does.
SLIPS = {
    r"(?m)^ *\t.*\n?\Z": "This line is indented with a tab, and YAML allows only spaces. Replace it",
    r"(?m)^[ -]*(\w+:)?\xa0": "This line or the one above is laid out with a no-break space. Retype it",
    r"(?m)^```": "This is a Markdown fence. Remove it, and the one at the end",
}
ADVICE = {
    "mapping values are not allowed": 'Check the indentation. If a text has ": ", put it in quotes',
    "cannot start any token": "Put a text in quotes if it starts with @, ` or %",
    "undefined alias": "Define an anchor above its first use. If this * is part of a text, put it in quotes",
    "unknown escape": "Within double quotes, write a backslash twice. Or use single quotes",
    "did not find expected": "Check the indentation, and that each quote and bracket is closed",
}


@dataclass(frozen=True)
class Document:
    """JSON if its name says so, and otherwise YAML."""

    name: str
    content: bytes

    @classmethod
    def at(cls, path: Path) -> "Document":
        try:
            with path.open("rb") as file:
                return cls(str(path), file.read(MAX_BYTES + 1))
        except OSError as error:
            raise Malformed(f"{path} cannot be read: {error.strerror}.") from None

    def data(self) -> Any:
        """Scalars stay as typed, for a schema to convert: the region `no` and the model `1.10` are text."""
        if len(self.content) > MAX_BYTES:
            raise TooLarge(f"{self.name} is over {MAX_BYTES:,} bytes. Split it into several files.")
        try:
            data = shallow(self._json() if self._is_json else _Builder().value(self._root))
        except RecursionError:
            raise Malformed(f"{self.name}: {TOO_DEEP}") from None
        except (yaml.reader.ReaderError, UnicodeError):
            raise Malformed(f"{self.name} is not clean UTF-8 text. Save it as UTF-8.") from None
        except yaml.MarkedYAMLError as error:
            raise Malformed(self._explained(error)) from None
        except json.JSONDecodeError as error:
            cause = f"This is not valid JSON, at column {error.colno}: {error.msg}"
            raise Malformed(f"{self.name}:{error.lineno}: {cause}.") from None
        except Problem as problem:
            raise type(problem)(f"{self.name}: {problem}") from None
        if isinstance(data, dict):
            # As in Compose files, `x-` keys are somewhere to keep anchors.
            return {key: value for key, value in data.items() if not key.startswith(("x-", "$schema"))}
        return data

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Puts the file and the line before the place of each fault that is raised within."""
        try:
            yield
        except Invalid as invalid:
            raise Invalid(list(map(self._located, invalid.faults))) from None

    def _located(self, fault: Fault) -> Fault:
        line = self._root and _line_of(self._root, fault.place)
        where = f"{self.name}:{line}" if line else self.name
        return replace(fault, place=f"{where}: {fault.place}" if fault.place else where)

    @property
    def _is_json(self) -> bool:
        return self.name.lower().endswith(".json") and bool(self.content.strip())

    def _json(self) -> Any:
        def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            if len(dict(pairs)) < len(pairs):
                # The YAML reader refuses this too, and knows the line.
                _Builder().value(self._root)
                raise Malformed("A key appears twice in one object. Keep one.")
            return _given(dict(pairs))

        return json.loads(self.content, object_pairs_hook=mapping, parse_int=str, parse_float=str)

    @cached_property
    def _root(self) -> yaml.Node | None:
        if not self._is_json:
            return _composed(self.content)
        # Nearly all JSON is YAML too. The rest has its faults reported without lines.
        with suppress(yaml.YAMLError):
            return _composed(re.sub(rb"\\u[dD]", rb"\\u0", self.content))
        return None

    def _explained(self, error: yaml.MarkedYAMLError) -> str:
        """Never with the line's text, which may hold a secret."""
        line = error.problem_mark.line if error.problem_mark else 0
        cause = str(error.problem)
        if isinstance(error, _Refusal):
            return f"{self.name}:{line + 1}: {storable(cause)}."
        text = b"".join(self.content.splitlines(keepends=True)[max(line - 1, 0) : line + 1]).decode(
            errors="replace"
        )
        if slip := next((words for pattern, words in SLIPS.items() if re.search(pattern, text)), None):
            cause = slip
        else:
            begun = error.context_mark.line if error.context_mark else line
            within = f" {error.context}, which starts at line {begun + 1}" if begun != line else ""
            advice = "".join(f". {text}" for words, text in ADVICE.items() if words in cause)
            cause = f"This is not valid YAML: {cause}{within}{advice}"
        return f"{self.name}:{line + 1}: {cause}."


class _Refusal(yaml.MarkedYAMLError):
    """Valid YAML that cannot mean what its writer meant."""


def _refuse(at: yaml.Node | yaml.Event, cause: str) -> NoReturn:
    raise _Refusal(problem=cause, problem_mark=at.start_mark)  # type: ignore[arg-type]


def _composed(content: bytes) -> yaml.Node | None:
    # libyaml reads ten times as fast as PyYAML, but its composer overflows the stack on deep nesting.
    depth = 0
    for count, event in enumerate(yaml.parse(content, yaml.CSafeLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            _refuse(event, TOO_DEEP.removesuffix("."))
        if count > 3 * MAX_VALUES:
            raise TooLarge(f"The file has over {MAX_VALUES:,} values. Split it into several.")
    roots = [root for root in yaml.compose_all(content, yaml.CSafeLoader) if root.value != ""]
    if len(roots) > 1:
        _refuse(roots[1], "A second document starts here. Remove the --- above, or use two files")
    return roots[0] if roots else None


def _given(values: dict[str, Any]) -> dict[str, Any]:
    """A key with nothing after it counts as left out."""
    return {key: value for key, value in values.items() if value is not None}


class _Builder:
    def __init__(self) -> None:
        self._values = 0

    def value(self, node: yaml.Node | None) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise TooLarge(f"With its aliases expanded, the file has over {MAX_VALUES:,} values.")
        if node is None or node.tag == f"{STANDARD}null":
            return None
        if not node.tag.startswith(STANDARD) or node.tag == f"{STANDARD}binary":
            _refuse(node, "Tags mean nothing here. If this ! is part of a text, put it in quotes")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item) for item in node.value]
        return self._object(node) if isinstance(node, yaml.MappingNode) else node.value

    def _object(self, node: yaml.MappingNode) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                _refuse(
                    key, "A key must be plain text. If these brackets are part of a text, put it in quotes"
                )
            if node.flow_style and item.value == "" and item.tag == f"{STANDARD}null":
                _refuse(key, "A key has no value. Within { }, a comma ends a text, unless it is in quotes")
            if key.value.startswith("\xa0"):
                _refuse(key, "This line is indented with no-break spaces, as web pages are. Retype it")
            if key.value in own:
                _refuse(key, f'The key "{key.value[:80]}" appears twice in one object. Keep one')
            if key.tag != MERGE:
                own[key.value] = self.value(item)
                continue
            for base in _bases(item):
                if not isinstance(values := self.value(base), dict):
                    _refuse(key, "Only objects can be merged into an object")
                merged = values | merged
        return _given(merged | own)


def _bases(merged: yaml.Node) -> list[yaml.Node]:
    return merged.value if isinstance(merged, yaml.SequenceNode) else [merged]


def _children(node: yaml.Node) -> Iterator[tuple[str, yaml.Node, yaml.Node]]:
    """Each with its part of a place, and the node whose line stands for it."""
    if isinstance(node, yaml.SequenceNode):
        yield from ((f"[{index}]", item, item) for index, item in enumerate(node.value))
    elif isinstance(node, yaml.MappingNode):
        yield from ((f".{key.value}", key, item) for key, item in node.value)
        for base in (base for key, item in node.value if key.tag == MERGE for base in _bases(item)):
            yield from _children(base)


def _line_of(node: yaml.Node, place: str) -> int | None:
    """As near as the file gets to it: a missing key has the line of the object that lacks it."""
    line = None
    for part in re.findall(r"\[\d+\]|\.[^.\[]*", f".{place}"):
        # A part that is not in the file names one of the forms that a value can take.
        if found := next((each for each in _children(node) if each[0] == part), None):
            line, node = found[1].start_mark.line + 1, found[2]
    return line
