"""Draws the chat: live on a terminal, and as plain lines in a pipe."""

import json
import re

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.text import Text

from execution.conversations.shapes import Card
from execution.plans.shapes import PlanView
from planloom.terminal.picture import Picture

# Controls but for tab and line feed, the marks that reorder text, and lone surrogates.
UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
MARKS = {
    "pending": ("○", "dim"),
    "running": ("●", "cyan"),
    "waiting": ("◐", "yellow"),
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
    "skipped": ("-", "dim"),
}
COMMAND_OF = {"build_only": "/build", "revise": "/revise TEXT"}
STREAMED_LINES = 8


def harmless(text: str) -> str:
    """Spell out whatever a terminal would obey."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)


class Screen:
    def __init__(self, console: Console, *, typed: bool) -> None:
        """`typed` means that a person is at the keyboard, whose terminal shows what they write."""
        self._console, self.typed = console, typed
        self._live: Live | None = None
        self._prompt: str | None = None
        self._spinner = Spinner("dots", style="cyan")
        self._told: dict[str, str] = {}

    def say(self, text: str, style: str = "") -> None:
        self._print(plain(text, style))

    def prompt(self, words: str) -> None:
        self.rest()
        if self.typed and self._prompt is None:
            self._console.print(plain(words, "bold"), end="")
            self._prompt = words

    def entered(self) -> None:
        self._prompt = None

    def plan(self, plan: PlanView, *, working: bool, own: bool) -> None:
        line = f"[{plan['badge']}] {plan['banner']}"
        if self._told.get(plan["id"]) == line or (working and self._console.is_interactive):
            return
        self._told[plan["id"]] = line
        if not own:
            self.say("In another chat of the project:", "dim")
        if working:
            self.say(line)
            return
        self._print(Text("\n").join([_title(plan), *_steps(plan)]))
        if plan["stage"] != "complete" and (actions := plan["actions"]) and plan["kind"] != "guided":
            self.say("  ".join(COMMAND_OF.get(action, f"/{action}") for action in actions), "cyan")

    def card(self, card: Card) -> None:
        self.say(f"? {card['title']}", "bold yellow")
        if payload := card.get("payload"):
            self.say(json.dumps(payload, indent=2, ensure_ascii=False))
        if card["kind"] == "form":
            for field in card["fields"]:
                self.say(f"  {field['label']}")
            commands = "  ".join(f"/{each}" for each in ("form", "continue", *card["actions"]))
            self.say(f"Answer in words, or:  {commands}", "cyan")
        else:
            self.say("Waiting for staff." if card.get("audience") == "staff" else "/yes  /no", "cyan")

    def progress(self, picture: Picture) -> None:
        if not self._console.is_interactive:
            return
        parts: list[RenderableType] = []
        for plan in picture.working_plans:
            progress = plan["progress"]
            ended = progress["done"] + progress["failed"] + progress["skipped"]
            parts += [
                _title(plan),
                ProgressBar(progress["total"] or None, ended, width=40),
                Text(),
                *_steps(plan),
            ]
        for pieces in picture.streams.values():
            parts += plain("".join(pieces)[-2000:]).wrap(self._console, self._console.width)[-STREAMED_LINES:]
        self._spinner.update(text=Text("Working. Ctrl-C stops it.", "dim"))
        if self._live is None:
            self.leave_prompt()
            self._live = Live(console=self._console, transient=True, refresh_per_second=10)
            self._live.start()
        self._live.update(Group(*parts, self._spinner))

    def rest(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def leave_prompt(self) -> None:
        if self._prompt is not None:
            self._prompt = None
            self._console.print()

    def _print(self, text: Text) -> None:
        self.leave_prompt()
        self._console.print(text, soft_wrap=True)


def _title(plan: PlanView) -> Text:
    return Text.assemble(
        plain(plan["title"] or "Plan", "bold"), plain(f"  [{plan['badge']}] {plan['banner']}")
    )


def _steps(plan: PlanView) -> list[Text]:
    lines = []
    for step in plan["steps"]:
        mark, style = MARKS.get(step["status"], MARKS["pending"])
        note = f"  {step['note']}" if step["note"] else ""
        lines.append(Text.assemble((f"  {mark} ", style), plain(step["title"]), plain(note, "dim")))
        if (document := plan.get("document")) and plan["stage"] == "review":
            # A verdict is on this code.
            sketch = document["nodes"][step["id"]]["sketch"] if step["id"] in document["nodes"] else ""
            lines += [plain(f"      {line}", "dim") for line in sketch.split("\n") if sketch]
        lines += [
            plain(f"      ✓ {item['label']}: {item['shown'] or ''}", "dim")
            for item in step["checklist"]
            if item["done"]
        ]
    return [*lines, plain(plan["notice"], "yellow")] if plan["notice"] else lines
