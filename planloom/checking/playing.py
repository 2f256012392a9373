"""Takes a conversation through its turns, as a client would, and waits for all that follows from each."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from planloom.checking.scripts import Script, Turn
from planloom.terminal.remote import Refused, Remote
from tenants.problems import TooFast

Json = dict[str, Any]
POLL_SECONDS = 0.2


class Unusable(Exception):
    """The server cannot be used at all, so no conversation can be checked."""


class Stuck(Exception):
    """This conversation cannot go on."""


@dataclass(frozen=True)
class Outcome:
    """Where a turn left the conversation."""

    routed: Json
    reply: str
    cards: list[Json]
    #: The plan that has the floor, or else the newest.
    plan: Json | None


@dataclass
class Player:
    remote: Remote
    path: str = ""
    events: list[Json] = field(default_factory=list)

    async def start(self, script: Script) -> None:
        body = script.model_dump(include={"agent", "locale", "context"}, exclude_none=True)
        if script.project:
            body["project"] = (await self._call("POST", "/projects", {"name": script.name}))["id"]
        self.path = f"/conversations/{(await self._call('POST', '/conversations', body))['id']}"

    async def play(self, turn: Turn) -> Outcome:
        before = await self._settled()
        seen = len(self.events)
        await self._act(turn, before)
        state = await self._settled()
        new = self.events[seen:]
        return Outcome(
            routed=next((each["data"] for each in new if each["type"] == "routed"), {}),
            reply="\n\n".join(each["data"]["text"] for each in new if each["type"] == "replied"),
            cards=state["cards"],
            plan=_plan_in_hand(state),
        )

    async def _act(self, turn: Turn, state: Json) -> None:
        if turn.say:
            await self._call("POST", f"{self.path}/messages", {"text": turn.say, "plan": turn.plan})
        elif turn.verdict:
            if (plan := _plan_in_hand(state)) is None:
                raise Stuck("There is no plan to give a verdict on.")
            verdict = {"verdict": turn.verdict, "revision": plan["revision"]}
            await self._call("POST", f"/plans/{plan['id']}/verdict", verdict)
        else:
            kind = turn.accept or turn.decline or "form"
            if (card := next((each for each in state["cards"] if each["kind"] == kind), None)) is None:
                raise Stuck(f"No {kind} is open.")
            answer: Json = {"values": turn.form} if kind == "form" else {"accept": bool(turn.accept)}
            await self._call("POST", f"{self.path}/cards/{card['id']}", answer)

    async def _settled(self) -> Json:
        """The conversation, once only a person could move it on. An offer can come after the reply."""
        while True:
            await self._read_events()
            state = await self._call("GET", self.path)
            if not await self._read_events() and _rests(state, self.events):
                return state
            await asyncio.sleep(POLL_SECONDS)

    async def _read_events(self) -> int:
        after = self.events[-1]["version"] if self.events else 0
        new = (await self._call("GET", f"{self.path}/events?after={after}"))["results"]
        self.events += new
        return len(new)

    async def _call(self, method: str, path: str, body: Json | None = None) -> Json:
        while True:
            try:
                answer: Json = await self.remote.call(method, path, json=body)
                return answer
            except Refused as refusal:
                if refusal.code != TooFast.code:
                    raise _consequence(refusal, path) from None
            await asyncio.sleep(1)


def _consequence(refusal: Refused, path: str) -> Unusable | Stuck:
    if refusal.code is None:
        return Unusable(f"{refusal} See --url.")
    if refusal.status == 401 or (refusal.status == 403 and "/events" in path):
        return Unusable("The key must be a developer's or an admin's, since only they can read the log.")
    return Stuck(f"The server answered {refusal.status}: {refusal}")


def _plan_in_hand(state: Json) -> Json | None:
    asking = {card["plan"] for card in state["cards"] if card["kind"] != "offer"}
    plans: list[Json] = [plan for plan in state["plans"] if plan["id"] in asking] or state["plans"]
    return plans[-1] if plans else None


def _rests(state: Json, events: list[Json]) -> bool:
    unanswered: set[int] = set()
    unjudged: set[int] = set()
    expandable = False
    for event in events:
        match event["type"], event["data"]:
            case "message_received" | "turn_handed_over" | "plan_announced", {"turn": turn} if turn:
                unanswered.add(turn)
                if event["data"].get("judged"):
                    unjudged.add(turn)
            case "replied", {"turn": turn}:
                unanswered.discard(turn)
            case "judged", {"turn": turn}:
                unjudged.discard(turn)
            case "card_opened" | "card_closed", {"slot": "form"}:
                expandable = event["data"].get("subject") is not None
            case "expansion_weighed", _:
                expandable = False
            case _:
                pass
    working = any(_at_work(plan) for plan in state["plans"])
    awaits_approval = any(card["kind"] == "approval" for card in state["cards"])
    return not (working or unjudged or expandable or (unanswered and not awaits_approval))


def _at_work(plan: Json) -> bool:
    if plan["stalled"] or plan["stage"] not in ("drafting", "building", "running"):
        return False
    statuses = {step["status"] for step in plan["steps"]}
    if plan["kind"] == "guided":
        # Its step stays under way for as long as the user takes.
        return bool(plan["replying"]) and "waiting" not in statuses
    return "running" in statuses or "waiting" not in statuses
