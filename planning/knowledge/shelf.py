"""Stores an agent's knowledge, and keeps its index ready."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import orjson

from planning.knowledge.passages import Document, Library, Passage
from planning.models import Agent


def knowledge_columns(documents: Sequence[Document]) -> dict[str, object]:
    knowledge = [document.model_dump() for document in documents]
    return {"knowledge": knowledge, "knowledge_digest": hashlib.sha256(orjson.dumps(knowledge)).hexdigest()}


def passages_for(agent: str, query: str) -> list[Passage]:
    return _library(*Agent.objects.values_list("id", "knowledge_digest").get(slug=agent)).relevant(query)


@lru_cache(maxsize=64)
def _library(agent: int, digest: str) -> Library:
    documents = Agent.objects.values_list("knowledge", flat=True).get(id=agent)
    return Library([Document.model_validate(document) for document in documents])
