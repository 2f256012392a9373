"""Searches arXiv and Hugging Face, and fetches data sets, through the outbound guard."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import PurePosixPath
from textwrap import shorten
from typing import Literal
from urllib.parse import quote, urlencode, urljoin
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring
from pydantic import BaseModel, TypeAdapter

from planning.research.findings import Finding
from planning.research.keywords import keywords
from tenants.outbound.guard import Outbound, OutboundError, Reach
from tenants.text import printable, storable

MAX_FINDINGS = 4
MAX_REDIRECTS = 3
MAX_REPLY_BYTES = 2_000_000
SEARCH_SECONDS = 7.5
DOWNLOAD_SECONDS = 120
REDIRECTS = {301, 302, 303, 307, 308}
ATOM = "{http://www.w3.org/2005/Atom}"
PAPER_ID = re.compile(
    r"https?://arxiv\.org/abs/(\d{4}\.\d{4,5}|[a-z-]{1,20}(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?", re.ASCII
)
DATASET_ID = re.compile(r"(?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


class SourceError(Exception):
    """Its message is a sentence for the person who asked."""


class _Dataset(BaseModel):
    id: str
    description: str | None = None
    gated: bool | str = False
    private: bool = False
    disabled: bool = False


class _Entry(BaseModel):
    type: str
    path: str
    size: int = 0


@dataclass(frozen=True)
class _Service:
    name: str
    base_url: str
    outbound: Outbound
    reach: Reach
    seconds: float

    @asynccontextmanager
    async def explained(self) -> AsyncIterator[None]:
        """One deadline for all the calls inside, and one kind of error."""
        try:
            async with asyncio.timeout(self.seconds):
                yield
        except TimeoutError:
            raise SourceError(f"{self.name} did not answer within {self.seconds:g} s.") from None
        except OutboundError as error:
            raise SourceError(f"{self.name} could not be used. {error}") from None
        except (ValueError, LookupError, ParseError):
            raise SourceError(f"{self.name} answered in a format that is not its documented one.") from None

    async def get(self, path: str, max_bytes: int = MAX_REPLY_BYTES) -> bytes:
        url = self.base_url.rstrip("/") + path
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.outbound.get(
                url, reach=self.reach, seconds=self.seconds, max_bytes=max_bytes
            )
            if response.status == 200:
                return response.body
            if response.status not in REDIRECTS or not response.location:
                raise SourceError(f"{self.name} {_refusal(response.status)} (HTTP {response.status}).")
            previous, url = url, urljoin(url, response.location)
            if previous.startswith("https:") and not url.startswith("https:"):
                raise SourceError(f"{self.name} redirected to an address that is not encrypted.")
        raise SourceError(f"{self.name} redirected more than {MAX_REDIRECTS} times.")


async def search(
    source: Literal["arxiv", "huggingface"], query: str, *, base_url: str, outbound: Outbound, reach: Reach
) -> list[Finding]:
    """The best few matches for a request in prose. Only its keywords leave the server."""
    if not (words := keywords(query)):
        return []
    name, find = ("arXiv", _papers) if source == "arxiv" else ("Hugging Face", _datasets)
    service = _Service(name, base_url, outbound, reach, SEARCH_SECONDS)
    async with service.explained():
        findings = await find(service, words)
    return list({finding.id: finding for finding in findings}.values())[:MAX_FINDINGS]


def dataset_path(id: str) -> str:
    """The project folder that holds this data set's file."""
    if not DATASET_ID.fullmatch(id):
        raise SourceError(f"{id[:80]!r} is not the id of a Hugging Face data set.")
    return "datasets/" + id.replace("/", "__")


async def preview_dataset(
    id: str, *, base_url: str, outbound: Outbound, reach: Reach, max_bytes: int
) -> str | None:
    """The project path that `fetch_dataset` would return, or None if no file is usable."""
    folder = dataset_path(id)
    service = _Service("Hugging Face", base_url, outbound, reach, SEARCH_SECONDS)
    async with service.explained():
        file = await _choose_file(service, id, max_bytes)
    return _project_path(folder, file) if file else None


async def fetch_dataset(
    id: str, *, base_url: str, outbound: Outbound, reach: Reach, max_bytes: int
) -> tuple[str, bytes]:
    """The project path and content of the data set's first usable file, the training split if it has one."""
    folder = dataset_path(id)
    service = _Service("Hugging Face", base_url, outbound, reach, DOWNLOAD_SECONDS)
    async with service.explained():
        if not (file := await _choose_file(service, id, max_bytes)):
            raise SourceError(f"The data set {id} has no CSV or JSONL file of at most {max_bytes:,} bytes.")
        content = await service.get(f"/datasets/{id}/resolve/main/{quote(file)}", max_bytes)
    return _project_path(folder, file), content


async def _papers(service: _Service, words: list[str]) -> list[Finding]:
    # arXiv asks for one call in three seconds, so there is no second try with fewer words.
    terms = " OR ".join(f"all:{word}" for word in words)
    query = urlencode({"search_query": terms, "max_results": MAX_FINDINGS, "sortBy": "relevance"})
    feed = fromstring(await service.get(f"/api/query?{query}"), forbid_dtd=True)
    if feed.tag != f"{ATOM}feed":
        raise ValueError(feed.tag)
    findings = []
    for entry in feed.iterfind(f"{ATOM}entry"):
        address = entry.findtext(f"{ATOM}id", "").strip()
        summary = _clean(entry.findtext(f"{ATOM}summary", ""), 240)
        if "/api/errors" in address:
            raise SourceError(f"arXiv refused the search: {summary.rstrip('.')}.")
        if paper := PAPER_ID.fullmatch(address):
            title = _clean(entry.findtext(f"{ATOM}title", ""), 160) or paper[1]
            url = f"https://arxiv.org/abs/{paper[1]}"
            findings.append(Finding(id=paper[1], source="arxiv", title=title, url=url, description=summary))
    return findings


async def _datasets(service: _Service, words: list[str]) -> list[Finding]:
    # The Hub matches a search against names only, so several words together would find almost nothing.
    queries = (urlencode({"search": word, "sort": "downloads", "limit": 10}) for word in words)
    replies = await asyncio.gather(
        *(service.get(f"/api/datasets?{query}") for query in queries), return_exceptions=True
    )
    lists = []
    for reply in replies:
        if isinstance(reply, BaseException):
            raise reply
        lists.append(TypeAdapter(list[_Dataset]).validate_json(reply))
    usable = [
        each
        for rank in zip_longest(*lists)
        for each in rank
        if each and DATASET_ID.fullmatch(each.id) and not (each.gated or each.private or each.disabled)
    ]
    usable.sort(key=lambda each: -sum(word in each.id.lower() for word in words))
    return [
        Finding(
            id=each.id,
            source="huggingface",
            title=each.id,
            url=f"https://huggingface.co/datasets/{each.id}",
            description=_clean((each.description or "").partition("See the full description")[0], 240),
        )
        for each in usable
    ]


async def _choose_file(service: _Service, id: str, max_bytes: int) -> str | None:
    listing = await service.get(f"/api/datasets/{id}/tree/main?recursive=true")
    files = [
        entry.path
        for entry in TypeAdapter(list[_Entry]).validate_json(listing)
        if entry.type == "file"
        and 0 < entry.size <= max_bytes
        and entry.path.lower().endswith((".csv", ".jsonl"))
        and not any(part.startswith(".") for part in entry.path.split("/"))
    ]
    training = (path for path in files if re.search(r"(?<![a-z])train(ing)?(?![a-z])", path.lower()))
    return next(training, files[0] if files else None)


def _project_path(folder: str, file: str) -> str:
    name = PurePosixPath(file)
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", name.stem)[:60]
    return f"{folder}/{stem}{name.suffix.lower()}"


def _clean(text: str, width: int) -> str:
    plain = re.sub(r"</?[A-Za-z][^<>]*>", " ", storable(text[:4000]))
    plain = " ".join(printable(plain).split())
    short = shorten(plain, width, placeholder="…")
    # Scripts that are written without spaces offer no word to break after.
    return plain[: width - 1] + "…" if short == "…" else short


def _refusal(status: int) -> str:
    if status in (401, 403, 404):
        return "has nothing public at that address"
    return "is limiting requests; try again later" if status == 429 else "could not answer"
