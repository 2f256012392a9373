"""Holds the log against what clients were told and what the member was sent."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from benchmarks.faults.client import Witness
from benchmarks.faults.cluster import MAX_RUNS
from benchmarks.faults.harm import Fault
from execution.conversations.view import message, open_cards
from execution.core.machine import Head
from execution.kinds import MACHINES

IDEMPOTENT = {"service", "writer"}
#: Counted here from the events themselves, so that a fault in the engine's own count would show.
SPENDING = {"draft_started", "condition_asked", "step_started", "composition_started", "call_started"}
FRESH_BUDGET = {"turn_opened", "verdict_given", "resumed"}


class Logged(NamedTuple):
    type: str
    data: dict[str, Any]
    at: float


@dataclass(frozen=True)
class Evidence:
    #: By kind and id.
    streams: dict[tuple[str, str], list[Logged]]
    witnesses: list[Witness]
    #: The plan, step and idempotency key of each call that reached the member.
    calls: list[tuple[str, str, str]]
    faults: list[Fault]
    lease: float
    server_log: str
    seconds: float

    def of_kind(self, kind: str) -> dict[str, list[Logged]]:
        return {id: events for (each, id), events in self.streams.items() if each == kind}

    def data(self, kind: str, id: str, type: str) -> list[dict[str, Any]]:
        return [event.data for event in self.streams.get((kind, id), ()) if event.type == type]

    def replay(self, kind: str, id: str) -> Head[Any]:
        machine = MACHINES[kind]
        events = (machine.event_types[type].model_validate(data) for type, data, _ in self.streams[kind, id])
        return Head(machine, id).after(events)


class Takeover(NamedTuple):
    stream: str
    fault: Fault
    #: From the fault or, if PostgreSQL was restarted meanwhile, from its return.
    seconds: float
    database_restarted: bool
    #: The types of the events that were committed with the claim.
    caused: set[str]


def takeovers(evidence: Evidence) -> Iterator[Takeover]:
    """Each claim of a stream that a harmed worker had not released."""
    for (_, id), events in evidence.streams.items():
        holder, since = None, 0.0
        for type, data, at in events:
            if type == "claimed" and holder:
                for fault in evidence.faults:
                    # A frozen worker that woke in time still holds its streams, and may lose them later.
                    until = fault.ended if fault.kind == "freeze worker" else at
                    if fault.worker == holder and since <= fault.ended and fault.began <= at <= until:
                        back = _database_returns(evidence, fault, at)
                        caused = {event.type for event in events if event.at == at}
                        yield Takeover(id, fault, at - max([fault.began, *back]), bool(back), caused)
            if type in ("claimed", "released"):
                holder, since = data.get("worker"), at


def _database_returns(evidence: Evidence, fault: Fault, until: float) -> list[float]:
    restarts = (each for each in evidence.faults if each.kind == "restart PostgreSQL")
    return [
        each.ended for each in restarts if each.began < until and each.ended > fault.began - evidence.lease
    ]


def _nothing_acknowledged_is_lost(evidence: Evidence) -> Iterator[str]:
    for witness in evidence.witnesses:
        received = evidence.data("conversation", witness.conversation, "message_received")
        for sent in witness.sent:
            stored = [each for each in received if each["client_id"] == sent["client_id"]]
            if [{key: each[key] for key in sent} for each in stored] != [sent]:
                yield f"message {sent['seq']} of {witness.conversation} is not stored once, as acknowledged"
        yield from (
            f"plan {id} is missing" for id in witness.submitted if ("plan", id) not in evidence.streams
        )
        for (plan, verdict, revision), times in witness.verdicts.items():
            given = [
                (each["verdict"], each["revision"]) for each in evidence.data("plan", plan, "verdict_given")
            ]
            if given.count((verdict, revision)) < times:
                yield f"the verdict {verdict} on revision {revision} of {plan} is missing"
        for plan, step in witness.approvals:
            if step not in (each["step"] for each in evidence.data("plan", plan, "approval_answered")):
                yield f"the approval of step {step} of {plan} is missing"
        for plan, value in witness.values:
            if value not in str(evidence.data("plan", plan, "item_ticked")):
                yield f"a form's value is missing from {plan}"


def _every_turn_ends_once(evidence: Evidence) -> Iterator[str]:
    for id, events in evidence.of_kind("conversation").items():
        replies = Counter(each["turn"] for each in evidence.data("conversation", id, "replied"))
        for turn in range(1, max(event.data.get("turn", 0) for event in events) + 1):
            if replies[turn] != 1:
                yield f"turn {turn} of {id} has {replies[turn]} replies"


def _nothing_unsafe_runs_twice(evidence: Evidence) -> Iterator[str]:
    keys: dict[tuple[str, str], list[str]] = defaultdict(list)
    for plan, step, key in evidence.calls:
        keys[plan, step].append(key)
    for id in evidence.of_kind("plan"):
        started = Counter(each["step"] for each in evidence.data("plan", id, "step_started"))
        for validated in evidence.data("plan", id, "plan_validated")[-1:]:
            for step in validated["graph"]["steps"]:
                sent = keys[id, step["id"]]
                if len(sent) > 1 and step.get("member") not in IDEMPOTENT:
                    yield f"step {step['id']} of {id} is not idempotent, and ran {len(sent)} times"
                elif len(sent) > started[step["id"]] or len(set(sent)) > 1:
                    yield f"step {step['id']} of {id} was called without a recorded start, or under a new key"
        for done in evidence.data("plan", id, "step_succeeded"):
            if done["output"].startswith("Run ") and int(done["output"][4:]) > started[done["step"]]:
                yield f"cell {done['step']} of {id} ran more often than it was started"


def _no_budget_is_exceeded(evidence: Evidence) -> Iterator[str]:
    for id, events in evidence.of_kind("plan").items():
        opened = events[0].data
        routings = evidence.data("conversation", opened["conversation"], "routing_started")
        spent = [sum(each["turn"] == opened["turn"] for each in routings)]
        code = _code_requests(evidence, opened["project"], id) if opened["project"] else []
        # A cell costs no run, but a model's writing it does.
        own = [event for event in events if not (opened["project"] and event.type == "step_started")]
        for event in sorted([*own, *code], key=lambda event: event.at):
            if event.type in FRESH_BUDGET:
                spent.append(0)
            spent[-1] += event.type in SPENDING or event.type == "task_started"
        if max(spent) > MAX_RUNS:
            yield f"plan {id} spent {max(spent)} runs of {MAX_RUNS} in one turn"


def _code_requests(evidence: Evidence, project: str, plan: str) -> list[Logged]:
    added = evidence.data("project", project, "cell_added")
    cells = {each["cell"]["id"] for each in added if each["cell"]["plan"] == plan}
    tasks = (event for event in evidence.streams["project", project] if event.type == "task_started")
    return [task for task in tasks if task.data["kind"] != "run" and task.data["target"] in cells]


def _clients_agree_with_the_log(evidence: Evidence) -> Iterator[str]:
    for witness in evidence.witnesses:
        id, types = witness.conversation, MACHINES["conversation"].event_types
        yield from (f"the client of {id} says that {complaint}" for complaint in witness.complaints)
        if ("conversation", id) not in evidence.streams:
            yield f"conversation {id} is missing"
            continue
        said: list[Any] = [
            types[type].model_validate(data)
            for type, data, _ in evidence.streams["conversation", id]
            if type in ("message_received", "replied")
        ]
        announced = evidence.data("conversation", id, "plan_announced")
        views = (evidence.replay("plan", each["plan"]).view() for each in announced)
        cards = open_cards(evidence.replay("conversation", id).state)
        replayed = {"messages": list(map(message, said)), "plans": list(filter(None, views)), "cards": cards}
        if not witness.agrees_with(replayed):
            yield f"the client of {id} has another state than a replay of the log"


def _work_resumes_within_two_leases(evidence: Evidence) -> Iterator[str]:
    for each in takeovers(evidence):
        if each.seconds > 2 * evidence.lease:
            yield f"{each.stream} waited {each.seconds:.1f} s after '{each.fault.kind}'"
    # A frozen worker that nobody relieves finishes its work when it wakes, and leaves no takeover to time.
    for fault in evidence.faults:
        seconds = fault.ended - max([fault.began, *_database_returns(evidence, fault, fault.ended)])
        if fault.kind == "freeze worker" and seconds > 2 * evidence.lease:
            for (_, id), events in evidence.streams.items():
                leases = [
                    each for each in events if each.type in ("claimed", "released") and each.at < fault.ended
                ]
                if leases and leases[-1].data.get("worker") == fault.worker:
                    yield f"{id} stayed with a frozen worker for {seconds:.1f} s"


def _sigterm_fails_no_step(evidence: Evidence) -> Iterator[str]:
    for each in takeovers(evidence):
        if each.fault.kind == "stop worker" and not each.database_restarted:
            yield f"{each.stream} was not handed over, but taken over, with {sorted(each.caused)}"


def _no_process_meets_an_unexpected_error(evidence: Evidence) -> Iterator[str]:
    return (line for line in evidence.server_log.splitlines() if _is_unexpected(line))


def _is_unexpected(line: str) -> bool:
    """Celery and the channel layer tell of a Redis that is away with tracebacks of their own."""
    return "Traceback" in line and not any(
        f'"logger":"{name}' in line for name in ("celery", "channels_redis")
    )


CHECKS: Mapping[str, Callable[[Evidence], Iterator[str]]] = {
    "nothing acknowledged is lost": _nothing_acknowledged_is_lost,
    "every turn ends once": _every_turn_ends_once,
    "nothing unsafe runs twice": _nothing_unsafe_runs_twice,
    "no budget is exceeded": _no_budget_is_exceeded,
    "clients agree with the log": _clients_agree_with_the_log,
    "work resumes within two leases": _work_resumes_within_two_leases,
    "SIGTERM fails no step": _sigterm_fails_no_step,
    "no process meets an unexpected error": _no_process_meets_an_unexpected_error,
}


def violations(evidence: Evidence) -> dict[str, list[str]]:
    """By promise. Empty if all were kept."""
    return {promise: found for promise, check in CHECKS.items() if (found := list(check(evidence)))}
