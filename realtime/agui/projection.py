"""Turns the socket's frames into AG-UI events, so that a run can show nothing that a socket would not."""

from collections.abc import Iterator

from execution.conversations.shapes import Message, Transcript
from execution.plans.shapes import PlanView
from realtime.agui.interrupts import Json
from realtime.frames import ServerFrame

ASKED, SHOWN, ANSWERED = range(3)


def id_of(message: Message) -> str:
    return message["client_id"] or _id(message["role"], message["turn"])


def _id(role: str, turn: int) -> str:
    return f"{role}-{turn}"


class Projection:
    def __init__(self, shown: Transcript) -> None:
        #: The thread as the client has it, each message with its place.
        self._thread: dict[str, tuple[tuple[int, int], Json]] = {}
        self._versions: dict[str, int] = {}
        #: What has been streamed of each reply that is still open.
        self._streamed: dict[str, str] = {}
        #: The replies whose streamed text has turned out wrong.
        self._spoilt: set[str] = set()
        list(self.catch_up(shown))

    def has(self, id: str) -> bool:
        return id in self._thread

    def snapshot(self) -> Json:
        ordered = sorted(self._thread.values(), key=lambda entry: entry[0])
        return {"type": "MESSAGES_SNAPSHOT", "messages": [message for _, message in ordered]}

    def catch_up(self, shown: Transcript) -> Iterator[Json]:
        for plan in shown["plans"]:
            yield from self._plan(plan)
        for message in shown["messages"]:
            yield from self._message(message)

    def events(self, frame: ServerFrame) -> Iterator[Json]:
        if frame["type"] == "delta":
            yield from self._delta(_id("assistant", frame["turn"]), frame["index"], frame["text"])
        elif frame["type"] == "message":
            yield from self._message(frame["message"])
        elif frame["type"] == "plan":
            yield from self._plan(frame["plan"])

    def closing(self) -> Iterator[Json]:
        """Streamed text cannot be taken back, but a snapshot replaces it."""
        for id in self._streamed:
            yield {"type": "TEXT_MESSAGE_END", "messageId": id}
        if self._streamed or self._spoilt:
            yield self.snapshot()

    def _delta(self, id: str, index: int, text: str) -> Iterator[Json]:
        if not index and id in self._streamed:
            self._spoilt.add(id)
        if id not in self._spoilt and id not in self._thread:
            yield from self._write(id, "assistant", text)

    def _write(self, id: str, role: str, text: str) -> Iterator[Json]:
        if id not in self._streamed:
            yield {"type": "TEXT_MESSAGE_START", "messageId": id, "role": role}
        self._streamed[id] = self._streamed.get(id, "") + text
        if text:
            yield {"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": text}

    def _message(self, message: Message) -> Iterator[Json]:
        id, role, text = id_of(message), message["role"], message["text"]
        if id in self._thread:
            return
        place = (message["turn"], ASKED if role == "user" else ANSWERED)
        self._thread[id] = (place, {"id": id, "role": role, "content": text})
        if text.startswith(streamed := self._streamed.get(id, "")):
            yield from self._write(id, role, text[len(streamed) :])
        else:
            self._spoilt.add(id)
        del self._streamed[id]
        yield {"type": "TEXT_MESSAGE_END", "messageId": id}

    def _plan(self, plan: PlanView) -> Iterator[Json]:
        if plan["version"] <= self._versions.get(plan["id"], 0):
            return
        self._versions[plan["id"]] = plan["version"]
        yield from self._activity(f"plan:{plan['id']}", "plan", plan["turn"], dict(plan))
        for step in plan["steps"]:
            id = f"checklist:{plan['id']}:{step['id']}"
            if step["checklist"] and (step["status"] in ("running", "waiting", "done") or self.has(id)):
                content = {"plan": plan["id"], "step": step["id"], "title": step["title"]}
                rest = {"status": step["status"], "items": step["checklist"]}
                yield from self._activity(id, "checklist", plan["turn"], {**content, **rest})

    def _activity(self, id: str, kind: str, turn: int, content: Json) -> Iterator[Json]:
        entry = ((turn, SHOWN), {"id": id, "role": "activity", "activityType": kind, "content": content})
        if self._thread.get(id) != entry:
            self._thread[id] = entry
            yield {"type": "ACTIVITY_SNAPSHOT", "messageId": id, "activityType": kind, "content": content}
