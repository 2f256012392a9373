"""Searches and downloads, against a stand-in for both services."""

from ipaddress import ip_network
from urllib.parse import unquote_plus

import pytest

from planning.research import sources
from planning.research.keywords import keywords
from planning.research.sources import SourceError, dataset_path, fetch_dataset, preview_dataset, search
from tenants.outbound.guard import Outbound
from tenants.outbound.reach import Hosts, Reach
from tests.support.sources import (
    DATASET_ID,
    FEED,
    PAPER_ID,
    PAPER_TITLE,
    PENGUINS,
    MockSources,
    Reply,
    json_reply,
)

LOOPBACK = Hosts(networks=frozenset({ip_network("127.0.0.1")}))
DOWNLOAD = f"/datasets/{DATASET_ID}/resolve/main/train.csv"


@pytest.fixture
def mock():
    with MockSources() as mock:
        yield mock


@pytest.fixture
async def via(mock):
    outbound = Outbound()
    yield {"base_url": mock.url, "outbound": outbound, "reach": Reach(private=LOOPBACK)}
    await outbound.close()


def test_only_the_subject_of_a_request_leaves_the_server():
    request = "Please plot the penguins in staff.csv by species, don't mail ann@example.com, call 5550100"
    assert keywords(request) == ["penguins", "species", "mail", "call"]


async def test_a_request_without_a_subject_calls_nobody(mock, via):
    assert await search("arxiv", "Plot the data, please", **via) == []
    assert mock.requests == []


async def test_a_paper_is_found(mock, via):
    (paper,) = await search("arxiv", "Compare the penguin species", **via)
    assert (paper.id, paper.title, paper.url) == (PAPER_ID, PAPER_TITLE, f"https://arxiv.org/abs/{PAPER_ID}")
    assert paper.description == "We compare simple classifiers on bill and flipper lengths."
    assert "search_query=all:penguin OR all:species&" in unquote_plus(mock.requests[0])


async def test_a_paper_with_a_foreign_address_is_dropped(mock, via):
    mock.replies["/api/query"] = Reply(FEED.replace("arxiv.org/abs", "example.com/abs").encode())
    assert await search("arxiv", "penguins", **via) == []


async def test_data_sets_are_public_ranked_clean_and_few(mock, via):
    mock.replies["/api/datasets"] = json_reply(
        [
            {"id": "a/penguins-gated", "gated": "manual"},
            {"id": "../penguins"},
            *({"id": f"a/penguins{n}"} for n in range(5)),
            {"id": "a/penguins-species", "description": "<b>Birds</b>\x00\n\t" + "many " * 99},
        ]
    )
    found = await search("huggingface", "penguins by species", **via)
    assert [each.id for each in found] == ["a/penguins-species", "a/penguins0", "a/penguins1", "a/penguins2"]
    assert found[0].url == "https://huggingface.co/datasets/a/penguins-species"
    assert found[0].description.startswith("Birds \ufffd many")
    assert len(found[0].description) <= 240


@pytest.mark.parametrize(("source", "path"), [("arxiv", "/api/query"), ("huggingface", "/api/datasets")])
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=429), "limiting requests"),
        (Reply(status=503), "HTTP 503"),
        (Reply(b"Rate exceeded."), "format"),
        (Reply(b"<html/>"), "format"),
        (Reply(b'<!DOCTYPE feed [<!ENTITY a "b">]><feed xmlns="http://www.w3.org/2005/Atom"/>'), "format"),
        (Reply(b" " * 2_000_001), "more than 2000000 bytes"),
        (Reply(delay=30), "within 1 s"),
    ],
)
async def test_a_failed_search_is_explained(mock, via, monkeypatch, source, path, reply, words):
    if reply.delay:
        monkeypatch.setattr(sources, "SEARCH_SECONDS", 1)
    mock.replies[path] = reply
    with pytest.raises(SourceError, match=words):
        await search(source, "penguins", **via)


async def test_an_error_entry_is_not_a_paper(mock, via):
    mock.replies["/api/query"] = Reply(FEED.replace(f"abs/{PAPER_ID}v2", "api/errors#bad").encode())
    with pytest.raises(SourceError, match="refused the search"):
        await search("arxiv", "penguins", **via)


@pytest.mark.parametrize("reach", [Reach(), Reach(pinned=True)])
async def test_a_source_out_of_reach_is_not_called(mock, via, reach):
    with pytest.raises(SourceError, match="_hosts"):
        await search("arxiv", "penguins", **via | {"reach": reach})
    assert mock.requests == []


async def test_the_training_file_that_fits_is_previewed_and_fetched(mock, via):
    mock.files = {"constraints.csv": b"a", "train.csv": PENGUINS * 9, "data/train #1.CSV": PENGUINS}
    path = await preview_dataset(DATASET_ID, **via, max_bytes=1000)
    assert path == f"{dataset_path(DATASET_ID)}/train_1.csv" == "datasets/example__penguins/train_1.csv"
    assert len(mock.requests) == 1
    assert await fetch_dataset(DATASET_ID, **via, max_bytes=1000) == (path, PENGUINS)


async def test_a_data_set_without_a_usable_file_says_so(mock, via):
    mock.files = {"train.parquet": b"PAR1", "../train.csv": b"a"}
    assert await preview_dataset(DATASET_ID, **via, max_bytes=1000) is None
    with pytest.raises(SourceError, match="no CSV or JSONL file"):
        await fetch_dataset(DATASET_ID, **via, max_bytes=1000)


@pytest.mark.parametrize("id", ["..", "a/../b", "a/b?c", "a/b\n", ""])
async def test_a_bad_id_calls_nobody(mock, via, id):
    with pytest.raises(SourceError, match="is not the id"):
        await fetch_dataset(id, **via, max_bytes=1000)
    assert mock.requests == []


async def test_a_signed_link_is_followed_as_spelled(mock, via):
    link = "/storage/train.csv?type=text%2Fcsv&signature=a%7Eb%3D"
    mock.replies[DOWNLOAD] = Reply(status=307, headers={"Location": mock.url + link})
    await fetch_dataset(DATASET_ID, **via, max_bytes=1000)
    assert mock.requests[-1] == link


async def test_redirects_end_after_three(mock, via):
    mock.replies[DOWNLOAD] = Reply(status=302, headers={"Location": DOWNLOAD})
    with pytest.raises(SourceError, match="more than 3 times"):
        await fetch_dataset(DATASET_ID, **via, max_bytes=1000)
    assert mock.requests.count(DOWNLOAD) == 4


async def test_each_hop_is_guarded(mock, via):
    by_name = {
        "base_url": mock.url.replace("127.0.0.1", "localhost"),
        "reach": Reach(Hosts(frozenset({"localhost"}))),
    }
    mock.replies[DOWNLOAD] = Reply(status=302, headers={"Location": f"{mock.url}/storage/train.csv"})
    with pytest.raises(SourceError, match="not a public address"):
        await fetch_dataset(DATASET_ID, **via | by_name, max_bytes=1000)
    assert mock.requests[-1] == DOWNLOAD


async def test_a_file_larger_than_listed_is_cut_off(mock, via):
    mock.replies[DOWNLOAD] = Reply(PENGUINS * 9)
    with pytest.raises(SourceError, match="more than 1000 bytes"):
        await fetch_dataset(DATASET_ID, **via, max_bytes=1000)
