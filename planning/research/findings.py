"""One thing that research really returned."""

from typing import Literal

from pydantic import BaseModel


class Finding(BaseModel, frozen=True):
    id: str
    source: Literal["project", "huggingface", "arxiv"]
    title: str
    url: str | None
    description: str
