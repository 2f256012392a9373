"""Cuts text into sentences and clauses, and tells what a negation reaches."""

import re
from collections.abc import Iterator

from planning.checklists.dates import MONTHS
from planning.checklists.phrases import NEGATION_AFTER, NEGATION_BEFORE
from planning.checklists.spelling import fold, plain, vocabulary

_END = re.compile(r"\n|[.!?…][\"'”“)*_]{0,3}[^\S\n]+(?=\S)")
_LAST_WORDS = re.compile(r"(?:(\w+) )?(\w+)\Z")
_NEXT_WORD = re.compile(r"\w{0,20}")
_ABBREVIATIONS = frozenset(MONTHS) - {"may", "mai"} | vocabulary(
    "dr mr mrs ms prof st ltd inc co corp jr sr etc vs approx ca nr no str bzw ggf inkl zzgl incl excl evtl "
    "usw mio mrd tsd tel hr fr mo di mi sa min max std mwst dept apt ave rd geb"
)
_BEFORE_ORDINAL = vocabulary("am im vom zum dem den der die das ab bis")
_OPENERS = vocabulary(
    "i we you it the my our this that what how when where can is do does if please "
    "ich wir sie es das der die mein meine was wie wann wo kann ist wenn bitte"
)
_CLAUSE_BREAK = re.compile(
    r"[,;] |[,;](?=[a-z])| [-\u2013\u2014] |\u2014| (?=(?:but|aber|sondern|because|weil|though|although) )"
    r"| (?=(?:and|und|so) (?:i|we|my|our|the|it|what|how|when|where|can|do|is|will|ich|wir|mein\w{0,2}"
    r"|der|die|das|den|was|wie|wann|wo|kann)\b)"
    r"|(?<!\band)(?<!\bbut)(?<!\bund) (?=(?:how (?:much|long|many) \w+ (?:i|it|this|that)|what(?:'s| is) next"
    r"|what do (?:i|you)|can (?:i|you)|do i)\b)"
)


def sentence_end(text: str, start: int = 0) -> int | None:
    """Where the next sentence begins. Looks no further ahead than that sentence's first word."""
    for end in _END.finditer(text, start):
        before = fold(text[max(start, end.start() - 30) : end.start()])
        if end[0][0] != "." or not _runs_on(before, text[end.end() : end.end() + 20]):
            return end.end()
    return None


def sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = sentence_end(text, start) or len(text)
        yield start, end
        start = end


def clauses(folded: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for gap in _CLAUSE_BREAK.finditer(folded, start, end):
        yield start, gap.start()
        start = gap.end()
    yield start, end


def negated(folded: str, start: int, end: int) -> bool:
    return bool(
        NEGATION_BEFORE.search(folded, max(0, start - 60), start) or NEGATION_AFTER.match(folded, end)
    )


def _runs_on(before: str, after: str) -> bool:
    last = _LAST_WORDS.search(before)
    following: str = _NEXT_WORD.findall(plain(after))[0]
    if last is None:
        return False
    word: str = last[2]
    if word.isdigit():
        is_list_marker = before.strip() == word
        is_ordinal = following in MONTHS or following.isdigit() or last[1] in _BEFORE_ORDINAL
        return len(word) <= 2 and (is_list_marker or is_ordinal or following in ("bis", "oder", "und"))
    if word == "no":
        return following.isdigit()
    is_short = len(word) == 1 or word in _ABBREVIATIONS or word.endswith("str")
    return is_short and not (after[0].isupper() and following in _OPENERS)
