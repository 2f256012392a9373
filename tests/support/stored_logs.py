"""Logs as earlier versions stored them, and the pytest plugin that adds to them.

`pytest -p tests.support.stored_logs TESTS` watches the streams that those tests make, in process or in an
embedded deployment, and stores the fewest that show each event type which has no stored log yet.
"""

import json
import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path

import orjson

from execution.core.machine import Head
from execution.kinds import MACHINES

FOLDER = Path(__file__).parent.parent / "execution" / "stored_logs"
LONGEST = 60


def stored():
    return {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))}


def unstored_types():
    known = {type for machine in MACHINES.values() for type in machine.event_types}
    return known - {event["type"] for log in stored().values() for event in log["events"]}


def as_stored(event):
    return orjson.loads(event.model_dump_json())


def replay(kind, events):
    machine = MACHINES[kind]
    parsed = [machine.event_types[event["type"]].model_validate(event["data"]) for event in events]
    return Head(machine, "stored").after(parsed), parsed


def meaning(head):
    """What a replay must always come to. It holds no sentence, since those may be reworded."""
    state = head.state
    facts = {"version": head.version, "holder": head.lease.holder, "under_way": len(head.outstanding)}
    match head.machine.kind:
        case "plan":
            steps = {id: [run.status, run.attempts, run.output] for id, run in state.runs.items()}
            return {**facts, "stage": state.stage, "runs_left": state.runs_left, "steps": steps}
        case "conversation":
            counts = {"messages": state.messages, "turns": state.turns, "waiting": list(state.waiting)}
            return {**facts, **counts, "owing": state.plans, "cards": sorted(state.cards)}
        case _:
            return {**facts, "cells": {cell.id: cell.source for cell in state.cells}, "jobs": len(state.jobs)}


class _Recorder:
    def __init__(self):
        self._wanted = unstored_types()
        # By the id of a head, which is kept alive so that no other can get that id.
        self._histories = {}
        # The longest history that has been seen for each combination of wanted types.
        self._best = {}
        after = Head.after

        def watched(head, events):
            later = after(head, events := list(events))
            if not head.version or id(head) in self._histories:
                self._note(later, [*self._histories[id(head)][1], *events] if head.version else events)
            return later

        Head.after = watched

    def _note(self, head, events):
        if len(events) <= LONGEST:
            self._histories[id(head)] = head, events
            types = frozenset(self._wanted.intersection(event.type for event in events))
            if len(events) > len(self._best.get(types, (None, ()))[1]):
                self._best[types] = head, events

    def pytest_terminal_summary(self, terminalreporter, config):
        for database in config._tmp_path_factory.getbasetemp().glob("*/planloom.sqlite3"):
            _replay_database(database)
        while shown := max(self._best, key=self._news, default=None):
            if not self._news(shown):
                break
            terminalreporter.write_line(f"Stored {_store(*self._best[shown], min(shown & self._wanted))}")
            self._wanted -= shown
        terminalreporter.write_line(f"Event types still without a stored log: {sorted(self._wanted)}")

    def _news(self, types):
        return len(types & self._wanted)


def _replay_database(path):
    query = """SELECT s.id, s.kind, e.type, e.data FROM execution_event e
        JOIN execution_stream s ON s.id = e.stream_id WHERE e.version <= ? ORDER BY s.id, e.version"""
    with closing(sqlite3.connect(path)) as database:
        for (_, kind), rows in groupby(database.execute(query, [LONGEST]), key=lambda row: row[:2]):
            replay(kind, [{"type": type, "data": json.loads(data)} for _, _, type, data in rows])


def _store(head, events, name):
    lines = ",\n".join(json.dumps({"type": event.type, "data": as_stored(event)}) for event in events)
    FOLDER.mkdir(exist_ok=True)
    with (path := FOLDER / f"{name}.json").open("x") as file:
        file.write(f'{{"kind": "{head.machine.kind}",\n"means": {json.dumps(meaning(head))},\n')
        file.write(f'"events": [\n{lines}\n]}}\n')
    return path


def pytest_configure(config):
    config.pluginmanager.register(_Recorder())
