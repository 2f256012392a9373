"""A tool that an MCP server offers, and what calling it gave."""

from typing import Any

from pydantic import BaseModel


class Tool(BaseModel, frozen=True):
    name: str
    description: str
    input_schema: dict[str, Any]


class ToolResult(BaseModel, frozen=True):
    text: str
    is_error: bool
