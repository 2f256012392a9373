"""Every link, anchor, image and path in the manual leads somewhere."""

import re

import pytest

from tests.support.manual import FENCED, PAGES, ROOT

SOURCE_PATH = re.compile(
    r"`((?:benchmarks|execution|frontend|planloom|planning|realtime|telemetry|tenants|tests)/[\w./-]+)`"
)


def links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", PAGES[page]))
    return [each for each in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in each]


def anchors(path):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def target(page, link):
    file = link.partition("#")[0]
    return ((ROOT / page).parent / file if file else ROOT / page).resolve()


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_resolve(page):
    def resolves(link):
        path, anchor = target(page, link), link.partition("#")[2]
        return path.exists() and (not anchor or anchor in anchors(path))

    assert [link for link in links(page) if not resolves(link)] == []
    assert [path for path in SOURCE_PATH.findall(PAGES[page]) if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page_and_every_image_is_shown():
    listed = {target("README.md", link) for link in links("README.md")}
    assert {path.resolve() for path in ROOT.glob("docs/*.md")} - listed == set()
    shown = {target(page, link) for page in PAGES for link in links(page)}
    assert {path.resolve() for path in ROOT.glob("docs/images/*")} - shown == set()
