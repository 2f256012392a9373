"""What code alone can tell of a user's message."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from planning.checklists import phrases
from planning.checklists.choices import find_options
from planning.checklists.dates import find_dates, shifted_from
from planning.checklists.items import Item
from planning.checklists.numbers import find_numbers
from planning.checklists.sentences import clauses, negated, sentences
from planning.checklists.spelling import WORD, fold, plain, words

Control = Literal["skip", "back", "leave"]
_Kind = Literal["statement", "question", "request", "supposition", "absence"]
_CONTROLS: tuple[Control, ...] = ("skip", "back", "leave")
_ASKING = ("what", "how", "can i", "do i", "was ", "wie ")
_QUOTE_MARKS = frozenset("\"'“”„\u201a«»\u2039\u203a")
_TOKEN = re.compile(r"[\w\u0300-\u036f]+(?:(?:[.@+/-]|'(?!s\b)|(?<=\d)[,:](?=\d))[\w\u0300-\u036f]+)*")
_OWN_SUBJECT = re.compile(
    r"\b(?:i|we|it|my|our|mein\w{0,2}|is|are|was|am|ich|wir|es|ist|sind|lautet|but|aber)\b|[@0-9]"
)
#: Only a name: "not working" is a fine description of a fault.
_DENIAL = re.compile(r"(?:[Nn]ot|[Nn]icht)(?: in| aus| from)? [A-ZÄÖÜ0-9]\S*")
_NUMBER_LEAD = re.compile(
    r"(?:(?<!\w)[-\u2013][€$£]?|\b(?:minus|negative|half a|halbe|a few|(?:more|less) than"
    r"|(?:mehr|weniger) als|over|under|uber|unter) [€$£]?|[€$£])\Z"
)
_NUMBER_TAIL = re.compile(r" ?m\b| and a half(?: million| thousand)?| ?[¼-¾]")
_RANGE = re.compile(r"\.? ?(?:-|\u2013|/|to|or|and|bis|oder|und|point|komma) ?[€$£]?| ")


def control(text: str) -> Control | None:
    """The command, if the whole message is one."""
    said = words(text)
    if phrases.NOT_COMMANDS.search(" ".join(said)):
        return None
    core = " ".join(word for word in said if word not in phrases.AROUND_COMMAND)
    command = next((name for name in _CONTROLS if phrases.COMMANDS[name].fullmatch(core)), None)
    # Leaving is hard to undo, and "can I cancel?" may well be about an order.
    return None if command == "leave" and asks(text) and not {"please", "bitte"} & set(said) else command


def hints_at_control(text: str) -> bool:
    """Whether a message that is no command seems to wish for one."""
    folded = fold(text).strip()
    wishes = phrases.WISHES.finditer(folded)
    return control(text) is None and any(not negated(folded, *wish.span()) for wish in wishes)


def yes_or_no(text: str) -> bool | None:
    """The answer to "Shall I change it?", or None if there is any doubt."""
    if "?" in text:
        return None
    said = " ".join(words(text))
    said = re.sub(r"\b(?:don'?t|do not|nicht) (?:change|update|ae?ndern)\b|\b(?:old|alten?)\b", "keep", said)
    said = re.sub(r"^(?:please )?do it\b|^please do$|\bof course\b|\b(?:use|take) the new\b", "yes", said)
    found = set(said.split())
    if found - phrases.AGREEMENT - phrases.REFUSAL - phrases.AROUND_ANSWER:
        return None
    if found & phrases.REFUSAL:
        return None if found & phrases.AGREEMENT - phrases.POLITE else False
    return True if found & phrases.AGREEMENT else None


def asks(text: str) -> bool:
    return any(kind in ("question", "request") for kind, _, _ in _classified(text))


def statements(text: str) -> list[str]:
    """The verbatim stretches that state something. Neighbouring ones are joined."""
    stretches: list[tuple[int, int]] = []
    joined = False
    for kind, start, end in _classified(text):
        if states := kind in ("statement", "request"):
            stretches.append((stretches.pop()[0] if joined else start, end))
        joined = states
    return [text[start:end].strip() for start, end in stretches]


def locate(quote: str, text: str, item: Item) -> str | None:
    """The user's own words for a model's quote, or None if they are no evidence for the item."""
    needle = _squeezed(quote)[0].strip(".,;:!?")
    if not needle:
        return None
    for whole_tokens in (True, False):
        present = False
        for statement in statements(text):
            folded = fold(statement)
            for start, end in _occurrences(needle, statement, item, whole_tokens=whole_tokens):
                present = True
                if not negated(folded, start, end):
                    found = statement[start:end]
                    return found if _says_something(found, item) else None
        if present:
            break
    return None


def _classified(text: str) -> Iterator[tuple[_Kind, int, int]]:
    folded = fold(text)
    for sentence in sentences(text):
        spans = [span for span in clauses(folded, *sentence) if WORD.search(folded, *span)]
        parts = [phrases.LEAD_IN.sub("", folded[start:end].strip(), count=1) for start, end in spans]
        marked = bool(re.search(r"\?(?!\w)", folded[slice(*sentence)]))
        for kind, (start, end) in zip(_kinds(parts, marked=marked), spans, strict=True):
            yield kind, start, end


def _kinds(parts: list[str], *, marked: bool) -> list[_Kind]:
    kinds: list[_Kind] = []
    for before, part in pairwise(["", *parts]):
        previous = kinds[-1] if kinds else "statement"
        follows_on = previous != "statement" and not _OWN_SUBJECT.search(part)
        if previous == "supposition" and not marked:
            # German puts the verb first after a condition, just as in a question.
            kinds.append("question" if part.startswith(_ASKING) else previous)
        elif phrases.REQUEST.match(part) and not _supposes(part, before):
            kinds.append("request")
        elif phrases.QUESTION.match(part) or (marked and phrases.QUESTION_WORD.match(part)):
            if len(kinds) == 1 and phrases.TOPIC.match(before):
                kinds[-1] = "question"
            kinds.append("question")
        elif previous == "supposition" or (previous == "question" and marked):
            kinds.append(previous)
        elif _supposes(part, before):
            if phrases.UNREAL.search(before):
                kinds[-1] = "supposition"
            kinds.append("supposition")
        elif phrases.PROMISE.search(part) or phrases.LACK.search(part):
            kinds.append("absence")
        elif follows_on or (previous != "statement" and re.match(r"(?:ob|whether|dass|that)\b", part)):
            kinds.append(previous)
        else:
            kinds.append("statement")
    return ["question"] * len(kinds) if marked and not {"question", "request"} & set(kinds) else kinds


def _supposes(part: str, before: str) -> bool:
    if phrases.SUPPOSITION.search(part):
        return True
    condition = phrases.CONDITION.search(phrases.COURTESY.sub("", part))
    if condition is None:
        return False
    # A condition that trails a plain fact describes it: "it wobbles if you lean on it".
    return (condition.start() == 0 and not before) or bool(phrases.UNREAL.search(f"{before} {part}"))


def _squeezed(text: str) -> tuple[str, list[int]]:
    """The text without case, spacing and quote marks, and where each remaining character came from."""
    kept = [
        (letter, at)
        for at, character in enumerate(text)
        for letter in plain(character)
        if not letter.isspace() and letter not in _QUOTE_MARKS
    ]
    return "".join(letter for letter, _ in kept), [at for _, at in kept]


def _occurrences(needle: str, statement: str, item: Item, *, whole_tokens: bool) -> Iterator[tuple[int, int]]:
    haystack, origin = _squeezed(statement)
    if needle not in haystack:
        return
    folded = fold(statement)
    tokens = _covering([token.span() for token in _TOKEN.finditer(folded)])
    values = _covering(_value_spans(folded, item))
    for match in re.finditer(re.escape(needle), haystack):
        span = origin[match.start()], origin[match.end() - 1] + 1
        # The "ada" in "Canada" is another word, not a part of the same value.
        inside_a_word = span[0] > 0 and folded[span[0] - 1 : span[0] + 1].isalpha()
        widened = _widened(span, tokens)
        if not inside_a_word and (widened == span) == whole_tokens:
            yield _widened(widened, values)


def _covering(spans: list[tuple[int, int]]) -> dict[int, tuple[int, int]]:
    return {at: span for span in spans for at in range(*span)}


def _widened(span: tuple[int, int], covering: dict[int, tuple[int, int]]) -> tuple[int, int]:
    return covering.get(span[0], span)[0], covering.get(span[1] - 1, span)[1]


def _value_spans(folded: str, item: Item) -> list[tuple[int, int]]:
    if item.type == "choice":
        return list(find_options(folded, item.options, fold))
    if item.type == "date":
        found = sorted((shifted_from(folded, match.start()), match.end()) for match in find_dates(folded))
    elif item.type == "number":
        found = []
        for figure in find_numbers(folded):
            lead = _NUMBER_LEAD.search(folded, max(0, figure.start - 16), figure.start)
            tail = _NUMBER_TAIL.match(folded, figure.end)
            found.append((lead.start() if lead else figure.start, tail.end() if tail else figure.end))
    else:
        return []
    # One end of a range must not pass for the answer. Two dates, though, are often a start and an end.
    spans: list[tuple[int, int]] = []
    for start, end in found:
        gap = folded[spans[-1][1] : start] if spans else ""
        rivals = gap.strip() in ("or", "oder") if item.type == "date" else _RANGE.fullmatch(gap)
        spans.append((spans.pop()[0] if rivals else start, end))
    return spans


def _says_something(found: str, item: Item) -> bool:
    said = set(words(found))
    if item.type == "choice" and (
        said & (phrases.YES | phrases.NO) or find_options(found, item.options, plain)
    ):
        return True
    if _DENIAL.fullmatch(found):
        return False
    # "US" and "IT" are answers, though "us" and "it" are filler.
    if found.isupper() and len(found) == 2 and found not in ("OK", "NO", "JA", "HI"):
        return said != set(words(item.label))
    return bool({word.removesuffix("'s") for word in said - phrases.FILLER} - set(words(item.label)))
