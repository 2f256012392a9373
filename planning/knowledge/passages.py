"""Splits a tenant's documents into passages, and finds those that bear on a question."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import StringConstraints

from planning.checklists.sentences import sentences
from planning.knowledge.terms import terms
from tenants.fields import Closed, Label
from tenants.text import REFUSE_UNSTORABLE

PASSAGE_SIZE = 600
_CONTEXT_SIZE = 200
_HEADING = re.compile(r"(#{1,6})[ \t]+\S")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")
#: BM25's customary k1 and b.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75


class Document(Closed):
    title: Label
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500_000), REFUSE_UNSTORABLE
    ]


@dataclass(frozen=True)
class Passage:
    source: str
    text: str


class Library:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._passages = [
            Passage(document.title, text) for document in documents for text in _split(document.text)
        ]
        self._size = sum(len(passage.text) for passage in self._passages)
        counts = [Counter(_keys(f"{passage.source}\n{passage.text}")) for passage in self._passages]
        average = sum(count.total() for count in counts) / max(len(counts), 1) or 1
        self._weights: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
        for index, count in enumerate(counts):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * count.total() / average)
            for key, times in count.items():
                self._weights[key][index] = times * (_SATURATION + 1) / (times + damping)

    def relevant(self, query: str, *, budget: int = 1500) -> list[Passage]:
        """The best passages first, within `budget` characters."""
        scores: dict[int, float] = defaultdict(float)
        for key in dict.fromkeys(_keys(query)):
            weights = self._weights.get(key, {})
            rarity = math.log(1 + (len(self._passages) - len(weights) + 0.5) / (len(weights) + 0.5))
            for index, weight in weights.items():
                scores[index] += rarity * weight
        # A small library goes whole, so that a question in another language finds its answer too.
        candidates = range(len(self._passages)) if self._size <= budget else list(scores)
        chosen = []
        for index in sorted(candidates, key=lambda index: (-scores[index], index)):
            passage = self._passages[index]
            if len(passage.text) <= budget:
                chosen.append(passage)
                budget -= len(passage.text)
        return chosen


def _keys(text: str) -> Iterator[tuple[int, str]]:
    for stems in terms(text):
        yield from enumerate(stems)


def _split(text: str) -> list[str]:
    passages = []
    for heading, body in _sections(text):
        pieces = (piece for block in re.split(r"\n{2,}", body) for piece in _pieces(block))
        passages += [f"{heading}\n{packed}".strip() for packed in _packed(list(pieces), "\n\n")]
    return passages


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text, under the headings that lead to it."""
    path: dict[int, str] = {}
    lines: list[str] = []
    fenced = False
    for line in map(str.rstrip, text.splitlines()):
        fenced ^= line.startswith("```")
        heading = None if fenced or len(line) > _CONTEXT_SIZE else _HEADING.match(line)
        if heading is None:
            lines.append(line)
            continue
        level = len(heading[1])
        yield from _section(path, lines, childless=level <= max(path, default=0))
        path, lines = {depth: title for depth, title in path.items() if depth < level} | {level: line}, []
    yield from _section(path, lines, childless=True)


def _section(path: dict[int, str], lines: list[str], *, childless: bool) -> Iterator[tuple[str, str]]:
    headings = list(path.values())
    while len("\n".join(headings)) > _CONTEXT_SIZE:
        del headings[0]
    if body := "\n".join(lines).strip():
        yield "\n".join(headings), body
    elif childless:
        # A heading with nothing under it may be a fact in itself: "Closed on Sundays".
        yield "", "\n".join(headings)


def _pieces(block: str) -> list[str]:
    if len(block) <= PASSAGE_SIZE:
        return [block] if block else []
    lines = block.split("\n")
    rule = next((at for at, line in enumerate(lines[1:-1], 1) if _TABLE_RULE.fullmatch(line)), None)
    if rule is None or len(header := f"{lines[rule - 1]}\n{lines[rule]}") > PASSAGE_SIZE:
        return _shortened(lines)
    return _shortened(lines[: rule - 1]) + [f"{header}\n{rows}" for rows in _shortened(lines[rule + 1 :])]


def _shortened(lines: list[str]) -> list[str]:
    short = []
    for line in lines:
        if len(line) <= PASSAGE_SIZE:
            short.append(line)
        else:
            parts = (part for start, end in sentences(line) for part in _wrapped(line[start:end]))
            short += _packed(list(parts), " ")
    return _packed(short, "\n")


def _wrapped(sentence: str) -> list[str]:
    return textwrap.wrap(sentence, PASSAGE_SIZE, break_on_hyphens=False)


def _packed(pieces: list[str], glue: str) -> list[str]:
    packed: list[str] = []
    for piece in pieces:
        if packed and len(packed[-1]) + len(glue) + len(piece) <= PASSAGE_SIZE:
            packed[-1] += glue + piece
        else:
            packed.append(piece)
    return packed
