"""Reads which of an item's options a text names."""

import re
from collections.abc import Callable, Sequence

from planning.checklists.doubts import Unclear
from planning.checklists.phrases import NEGATIONS, NO, YES
from planning.checklists.sentences import negated
from planning.checklists.spelling import plain, without_umlauts, words

Span = tuple[int, int]
_AFTER_NO = ("idea", "clue", "problem", "worries")
_NOT_A_NO = re.compile(rf"no (?:{'|'.join(_AFTER_NO)})\b")


def read_choice(text: str, options: Sequence[str]) -> str:
    if text in options:
        return text
    named = _named(text, options, plain) or _named(text, options, without_umlauts)
    answers = {option: _polarity(words(option)) for option in options if len(words(option)) == 1}
    if {True, False} <= set(answers.values()) and (polarity := _polarity(words(text))) is not None:
        named = named or [option for option, meaning in answers.items() if meaning is polarity]
    if len(named) != 1:
        raise Unclear("not_an_option", tuple(named))
    return named[0]


def find_options(text: str, options: Sequence[str], spell: Callable[[str], str]) -> dict[Span, list[str]]:
    """Where options stand in `spell(text)`, without those that are only a part of a longer one."""
    spelled = spell(text)
    found: dict[Span, list[str]] = {}
    for option in options:
        parts = re.findall(r"[^\W_]+|[+#<>]", spell(option)) or [spell(option)]
        body = r"[\W_]{0,3}".join(map(re.escape, parts))
        for match in re.finditer(rf"(?<!\w)(?<!\w')(?<!\d[.,]){body}(?![\w+#]|[.,]\d)", spelled):
            found.setdefault(match.span(), []).append(option)
    longest, reached = {}, 0
    for span in sorted(found, key=lambda span: (span[0], -span[1])):
        if span[1] > reached:
            longest[span], reached = found[span], span[1]
    return longest


def _named(text: str, options: Sequence[str], spell: Callable[[str], str]) -> list[str]:
    spelled = spell(text)
    named = (
        option
        for (start, end), here in find_options(text, options, spell).items()
        if not negated(spelled, start, end) and not _NOT_A_NO.match(spelled, start)
        for option in here
    )
    return list(dict.fromkeys(named))


def _polarity(said: list[str]) -> bool | None:
    rest = set(said[1:])
    if not said or rest & {*_AFTER_NO, "maybe", "vielleicht"}:
        return None
    if said[0] in YES and not rest & (NO | NEGATIONS):
        return True
    return False if said[0] in NO and not rest & YES else None
