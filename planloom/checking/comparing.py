"""Says where a turn's outcome differs from what was expected."""

from collections.abc import Iterator
from textwrap import shorten

from planloom.checking.playing import Outcome
from planloom.checking.scripts import Expectation


def differences(expect: Expectation, outcome: Outcome) -> Iterator[str]:
    steps = outcome.plan["steps"] if outcome.plan else []
    cards = {card["kind"]: card for card in outcome.cards}
    ticks = {item["id"]: item for step in steps for item in step["checklist"] if item["done"]}
    members = sorted({step["member"] for step in steps if step["member"]})
    pairs = {
        "route": (expect.route, outcome.routed.get("route")),
        "member": (expect.member, outcome.routed.get("member")),
        "storyline": (expect.storyline, outcome.routed.get("storyline")),
        "offer": (expect.offer, "offer" in cards),
        "approval": (expect.approval, "approval" in cards),
        "stage": (expect.stage, outcome.plan["stage"] if outcome.plan else "none"),
        "step": (expect.step, cards.get("form", {}).get("step")),
        "members": (None if expect.members is None else sorted(set(expect.members)), members),
        "ticks": (None if expect.ticks is None else sorted(expect.ticks), sorted(ticks)),
    }
    for name, (wanted, found) in pairs.items():
        if wanted is not None and wanted != found:
            yield f"{name}: expected {_written(wanted)}, found {_written(found)}"
    for id, value in expect.ticks.items() if isinstance(expect.ticks, dict) else ():
        if id in ticks and value.casefold() not in (
            str(ticks[id][key]).casefold() for key in ("value", "shown")
        ):
            yield f"ticks.{id}: expected {value}, found {ticks[id]['value']}"
    reply = shorten(outcome.reply, 200, placeholder="…")
    for texts, due in ((expect.reply_has, True), (expect.reply_lacks, False)):
        for text in texts:
            if (text.casefold() in outcome.reply.casefold()) != due:
                yield f'the reply {"lacks" if due else "has"} "{text}": {reply}'


def _written(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
