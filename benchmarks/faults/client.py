"""A client of the public API that keeps trying, and records all that it is told."""

import asyncio
import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any
from uuid import uuid4

import aiohttp

from benchmarks.faults.cluster import ANALYSE
from execution.plans.shapes import ENDED

Json = dict[str, Any]

PATIENCE_SECONDS = 120
NETWORK = (aiohttp.ClientError, OSError, TimeoutError)


@dataclass
class Witness:
    """What one conversation's client was told: by acknowledgements, and on its socket."""

    conversation: str
    sent: list[Json] = field(default_factory=list)
    submitted: list[str] = field(default_factory=list)
    #: Plan, verdict and revision.
    verdicts: Counter[tuple[str, str, int]] = field(default_factory=Counter)
    #: Plan, and the step that was approved or the value that was filled in.
    approvals: list[tuple[str, str]] = field(default_factory=list)
    values: list[tuple[str, str]] = field(default_factory=list)
    messages: list[Json] = field(default_factory=list)
    plans: dict[str, Json] = field(default_factory=dict)
    cards: list[Json] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)

    def hear(self, frame: Json) -> None:
        self.messages += frame.get("messages") or ([frame["message"]] if "message" in frame else [])
        self.cards = frame.get("cards", self.cards)
        for view in frame.get("plans") or ([frame["plan"]] if "plan" in frame else []):
            if view["version"] < self.plans.get(view["id"], view)["version"]:
                self.complaints.append(f"the view of plan {view['id']} went back to an older version")
            self.plans[view["id"]] = view

    def agrees_with(self, transcript: Json) -> bool:
        plans = {view["id"]: view for view in transcript["plans"]}
        return (self.messages, self.plans, self.cards) == (transcript["messages"], plans, transcript["cards"])

    @property
    def settled(self) -> bool:
        turns = {each["turn"] for each in self.messages}
        answered = {each["turn"] for each in self.messages if each["role"] == "assistant"}
        return turns == answered and all(view["stage"] in ENDED for view in self.plans.values())


class Client:
    def __init__(self, session: aiohttp.ClientSession, urls: list[str], key: str, random: Random) -> None:
        self.random = random
        self._session, self._urls, self._key = session, urls, key
        # Its own, so that how often it must try again does not change what the seed has it do.
        self._chance = Random(random.random())
        self._changed = asyncio.Event()
        self._following: asyncio.Task[None] | None = None
        self.witness = Witness("")

    async def call(self, method: str, path: str, body: Json | None = None) -> Json | None:
        """Repeats a call until it is answered. None if it came too late, as a repeat often does."""
        headers = {"Authorization": f"Bearer {self._key}"}
        while True:
            address = f"{self._chance.choice(self._urls)}/api/v1{path}"
            with suppress(*NETWORK):
                async with self._session.request(method, address, json=body, headers=headers) as answer:
                    content = await answer.read()
                if answer.status < 300:
                    return dict(json.loads(content))
                if answer.status == 409 or (answer.status == 404 and "/cards/" in path):
                    return None
                if answer.status not in (429, 503):
                    self.witness.complaints.append(f"{method} {path} answered {answer.status}: {content!r}")
                    return None
            await asyncio.sleep(0.2)

    async def must(self, path: str, body: Json) -> Json:
        if (answer := await self.call("POST", path, body)) is None:
            raise RuntimeError(f"POST {path} was refused. {self.witness.complaints}")
        return answer

    async def open(self, agent: str, **fields: str) -> None:
        entry = await self.must("/conversations", {"agent": agent, **fields})
        self.witness.conversation = entry["id"]
        self._following = asyncio.create_task(self._follow(entry["token"]))

    async def close(self) -> None:
        while self._following and self._following.cancel():
            await asyncio.wait([self._following], timeout=1)

    async def say(self, text: str, **fields: object) -> None:
        message = {"text": text, "client_id": uuid4().hex}
        receipt = await self.must(f"/conversations/{self.witness.conversation}/messages", message | fields)
        self.witness.sent.append(message | receipt)

    async def submit(self, *steps: Json) -> str:
        view = await self.must(
            f"/conversations/{self.witness.conversation}/plans", {"title": "A plan", "steps": steps}
        )
        self.witness.submitted.append(view["id"])
        return str(view["id"])

    async def attend(self) -> None:
        """Do as a person would with what the socket shows, until nothing is open or missing."""
        witness, done, deadline = self.witness, set[object](), time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            self._changed.clear()
            for card in witness.cards:
                if card["id"] not in done and await self._answer(card):
                    done.add(card["id"])
            for view in list(witness.plans.values()):
                if (moment := (view["id"], view["version"])) not in done:
                    done.add(moment)
                    await self._steer(view)
            if witness.settled and witness.messages:
                truth = await self.call("GET", f"/conversations/{witness.conversation}")
                if truth and witness.settled and witness.agrees_with(truth):
                    return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), 1)
        raise TimeoutError

    async def _answer(self, card: Json) -> bool:
        path = f"/conversations/{self.witness.conversation}/cards/{card['id']}"
        values = {each["id"]: f"Word {uuid4().hex[:8]}" for each in card["fields"]}
        if await self.call("POST", path, {"values": values} if values else {"accept": True}) is None:
            return False
        self.witness.values += [(card["plan"], value) for value in values.values()]
        if card["kind"] == "approval":
            self.witness.approvals.append((card["plan"], card["step"]))
        return True

    async def _steer(self, view: Json) -> None:
        if view["stalled"]:
            await self.call("POST", f"/plans/{view['id']}/resume")
        elif "execute" in view["actions"]:
            others = ["build_only", "revise", "discard"] if view["stage"] == "review" else []
            verdict = self.random.choice(["execute"] * 9 + others)
            body = {"verdict": verdict, "revision": view["revision"], "text": f"{ANALYSE} again"}
            if await self.call("POST", f"/plans/{view['id']}/verdict", body):
                self.witness.verdicts[view["id"], verdict, view["revision"]] += 1

    async def _follow(self, token: str) -> None:
        witness = self.witness
        while True:
            address = f"{self._chance.choice(self._urls)}/ws/v1/conversations/{witness.conversation}"
            with suppress(*NETWORK):
                async with self._session.ws_connect(address) as socket:
                    after = witness.messages[-1]["seq"] if witness.messages else 0
                    await socket.send_json({"type": "hello", "token": token, "after": after})
                    async for frame in socket:
                        if frame.type == aiohttp.WSMsgType.TEXT:
                            witness.hear(frame.json())
                            self._changed.set()
            await asyncio.sleep(0.2)
