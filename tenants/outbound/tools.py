"""A tool that an MCP server offers, and what calling it gave."""

from typing import Any

from pydantic import BaseModel


class Tool(BaseModel, frozen=True):
    """`idempotent` is only the server's own word that the tool is read-only or safe to repeat."""

    name: str
    description: str
    input_schema: dict[str, Any]
    idempotent: bool


class ToolResult(BaseModel, frozen=True):
    text: str
    is_error: bool
