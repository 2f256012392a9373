"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text()
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def examples(language):
    return [
        (page, code)
        for page, text in PAGES.items()
        for each, code in FENCED.findall(text)
        if each == language
    ]


def example(page, language):
    """The page's only one, so that a second cannot be added without a test."""
    (code,) = examples_on(page, language)
    return code


def examples_on(page, language):
    return [code for each, code in examples(language) if each == page]
