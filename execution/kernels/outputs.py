"""Turns a kernel's untrusted messages into a bounded list of valid, storable notebook outputs."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import orjson

from tenants.text import storable

Output = dict[str, Any]

MAX_JSON_DEPTH = 32
MAX_OUTPUTS = 2_000
TRACEBACK_CHARACTERS = 2_000
JSON_TYPE = re.compile(r"application/(.*\+)?json")
ANSI = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))?")


def clean(value: object, depth: int = 0) -> Any:
    """The nearest JSON value that both jsonb and orjson accept."""
    match value:
        case str():
            return storable(value)
        case float() if not math.isfinite(value):
            return None
        case int() if not -(2**63) <= value < 2**63:
            return str(value)
        case list() | dict() if depth >= MAX_JSON_DEPTH:
            return None
        case list():
            return [clean(item, depth + 1) for item in value]
        case dict():
            return {storable(key): clean(item, depth + 1) for key, item in value.items()}
    return value


def error_output(name: object, value: object, traceback: object = None) -> Output:
    lines = traceback if isinstance(traceback, list) else [f"{name}: {value}"]
    return {
        "output_type": "error",
        "ename": str(name),
        "evalue": str(value),
        "traceback": [line for line in lines if isinstance(line, str)],
    }


def describe(error: Output) -> str:
    """An error's name and value, then as much of its traceback as helps to repair the cell."""
    headline = ANSI.sub("", f"{error['ename']}: {error['evalue']}")
    trace = ANSI.sub("", "\n".join(error["traceback"])).strip().lstrip("-").removesuffix(headline).strip()
    if len(trace) > TRACEBACK_CHARACTERS:
        # The cell's own frame comes first, and the cause last.
        half = TRACEBACK_CHARACTERS // 2
        trace = f"{trace[:half]}\n...\n{trace[-half:]}"
    return f"{headline[:TRACEBACK_CHARACTERS]}\n{trace}".strip()


@dataclass
class _Entry:
    output: Output
    size: int
    display_id: str | None = None
    pieces: list[str] = field(default_factory=list)


class Outputs:
    def __init__(self, max_bytes: int) -> None:
        self.count: int | None = None
        self.overflowed = False
        self._max_bytes = self._room = max_bytes
        self._entries: list[_Entry] = []
        self._clear_next = False

    def snapshot(self) -> list[Output]:
        """The outputs so far. Later messages do not change what was returned."""
        for entry in self._entries:
            if entry.pieces:
                entry.output = {**entry.output, "text": entry.output["text"] + "".join(entry.pieces)}
                entry.pieces.clear()
        return [entry.output for entry in self._entries]

    def add(self, kind: str, content: object) -> None:
        """Take in a message that has been through `clean`. A malformed one is dropped."""
        if self.overflowed:
            return
        match kind, content:
            case "count", int(count) if not isinstance(count, bool) and 0 <= count < 2**31:
                self.count = count
            case "overflow", _:
                self.overflowed = True
            case "clear_output", {"wait": True}:
                self._clear_next = True
            case "clear_output", _:
                self._clear()
            case "stream", {"name": "stdout" | "stderr" as name, "text": str(text)}:
                self._stream(name, text)
            case "error", {"ename": name, "evalue": value, "traceback": traceback}:
                self._append(error_output(name, value, traceback))
            case "display_data", dict(message):
                self._append({"output_type": kind, **_bundle(message)}, _display_id(message))
            case "execute_result", dict(message):
                self._append({"output_type": kind, "execution_count": self.count, **_bundle(message)})
            case "update_display_data", dict(message) if display_id := _display_id(message):
                self._update(display_id, _bundle(message))

    def _clear(self) -> None:
        self._entries.clear()
        self._room = self._max_bytes
        self._clear_next = False

    def _take(self, size: int) -> bool:
        if size > self._room:
            self.overflowed = True
        else:
            self._room -= size
        return not self.overflowed

    def _append(self, output: Output, display_id: str | None = None) -> None:
        if self._clear_next:
            self._clear()
        size = len(orjson.dumps(output))
        if len(self._entries) >= MAX_OUTPUTS:
            self.overflowed = True
        elif self._take(size):
            self._entries.append(_Entry(output, size, display_id))

    def _stream(self, name: str, text: str) -> None:
        if self._clear_next or not self._entries or self._entries[-1].output.get("name") != name:
            self._append({"output_type": "stream", "name": name, "text": ""})
        if text and not self.overflowed:
            encoded = text.encode()
            self._entries[-1].pieces.append(encoded[: self._room].decode(errors="ignore"))
            self._take(len(encoded))

    def _update(self, display_id: str, bundle: Output) -> None:
        size = len(orjson.dumps({"output_type": "display_data", **bundle}))
        for entry in self._entries:
            if entry.display_id == display_id and self._take(size - entry.size):
                entry.output, entry.size = {**entry.output, **bundle}, size


def _bundle(message: dict[str, Any]) -> Output:
    data, metadata = message.get("data"), message.get("metadata")
    return {
        "data": {
            kind: value
            for kind, value in (data.items() if isinstance(data, dict) else ())
            if isinstance(value, str) or JSON_TYPE.fullmatch(kind)
        },
        "metadata": metadata if isinstance(metadata, dict) else {},
    }


def _display_id(message: dict[str, Any]) -> str | None:
    match message:
        case {"transient": {"display_id": str(display_id)}}:
            return display_id[:200]
    return None
