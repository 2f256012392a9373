"""A team for end-to-end tests: a scripted model, an HTTP member, and the bundle that names them."""

import json
import threading
import time
from typing import NamedTuple

from tests.support.guides import guides
from tests.support.loopback import Handler, LoopbackServer


def step(id, *needs, member="service", do=""):
    return {"id": id, "title": f"Do {id}", "member": member, "instructions": do, "needs": needs}


def draft(*steps):
    return {"title": "A drafted plan", "steps": list(steps)}


DECISIONS = {
    "route": "route",
    "steps": "draft",
    "fit": "remit",
    "storyline": "storyline",
    "in_remit": "judge",
    "answer": "condition",
    "reply": "verdict",
    "wants": "work",
    "tool": "tool",
    "item": "arguments",
    "json": "arguments",
}


def purpose(call):
    if call.schema:
        return next(
            (name for field, name in DECISIONS.items() if field in call.schema["properties"]), "evidence"
        )
    if call.system.startswith(("You write one cell", "You report on")):
        return "code" if "one cell" in call.system[:20] else "report"
    return "compose" if call.system.startswith("Sum up.") else call.body["model"]


def routed(route, member="writer"):
    """What a model answers to choose this route."""
    return {"route": {"small_talk": "chat", "single": f"single: {member}"}.get(route, route)}


def script(route="plan", member="writer", **answers):
    """Answers by purpose: `draft`, `compose`, `quick` or `chat`. A list is used up in order."""
    answers = {"route": routed(route, member) if isinstance(route, str) else route, **answers}

    def answer(call):
        given = answers[purpose(call)]
        given = given.pop(0) if isinstance(given, list) else given
        return given(call) if callable(given) else given

    return answer


class Visit(NamedTuple):
    body: dict
    key: str
    headers: dict
    content: bytes
    at: float


class _Member(Handler):
    """Does as the step's instructions say."""

    def do_POST(self):
        body = json.loads(sent := self.content())
        key, visits = self.headers["Idempotency-Key"], self.server.visits
        first = all(visit.key != key for visit in visits)
        visits.append(Visit(body, key, dict(self.headers), sent, time.perf_counter()))
        status, answer = 200, {"output": f"{body['step']} done"}
        match body["instructions"].split(" ", 1):
            case ["sleep", seconds]:
                time.sleep(float(seconds))
            case ["hold"] if first:
                self.server.gate.wait(60)
            case ["fail"]:
                status = 500
            case ["status", code]:
                status = int(code)
            case ["stumble"] if first:
                status = 503
            case ["answer", text]:
                answer = json.loads(text)
        self.answer(json.dumps(answer).encode(), status)


class MemberService(LoopbackServer):
    def __init__(self):
        super().__init__(_Member)
        self.url += "/"
        self.reset()

    def reset(self):
        self.visits, self.gate = [], threading.Event()

    def steps(self):
        return [visit.body["step"] for visit in self.visits]

    def handle_error(self, *arguments):
        """A killed engine leaves its calls unanswerable, as the test meant it to."""


def bundle(model_url, service_url, closed_url, tools_url):
    def endpoint(name, url=model_url, region="eu"):
        return {"name": name, "api": "openai", "base_url": url, "model": name, "region": region}

    members = [
        {"name": "writer", "skills": ["Writes summaries"], "instructions": "Be brief."},
        {"name": "service", "skills": ["Looks things up"], "url": service_url, "idempotent": True},
        {"name": "order", "skills": ["Places an order"], "url": service_url},
    ]
    tools = {"url": tools_url, "idempotent": ["look_up"], "approval": {"place_order": "user"}}
    skill = {"name": "Buying", "description": "Orders supplies", "examples": ["Get me ink"]}
    members += [
        {"name": "gated", "skills": ["Pays"], "url": service_url, "approval": "user"},
        {"name": "guarded", "skills": ["Refunds"], "url": service_url, "approval": "staff"},
        {"name": "buyer", "skills": [skill], "tools": [tools]},
        {"name": "misspelt", "skills": ["Buys"], "tools": [{**tools, "approval": {"place_ordre": "user"}}]},
    ]
    variants = {
        "patient": {"approval_deadline": 1, "when_unattended": "skip", "max_passes": 3, "max_tool_rounds": 2},
        "stubborn": {"replans": 1, "retries": 0, "when_unattended": "fail", "draft_conditions": True},
        "reviewed": {"review_plans": True, "when_unattended": "skip"},
        "team": {},
        "composer": {"composition_prompt": "Sum up."},
        "thrifty": {"max_runs": 1},
        "narrow": {"max_parallel": 2},
        "hasty": {"step_timeout": 2.5},
    }
    agents = [
        {"slug": slug, "kind": "team", "members": members, "settings": each}
        for slug, each in variants.items()
    ]
    agents += [{"slug": "empty", "kind": "team"}, *guides(members)]
    agents.append({"slug": "analyst", "kind": "notebook", "sources": ["arxiv", "huggingface"]})
    roles = {role: role for role in ("chat", "quick", "planning")}
    common = {"agents": agents, "private_hosts": ["127.0.0.1"], "models": roles}
    return {
        "endpoints": [*map(endpoint, [*roles, "fallback"]), endpoint("down", closed_url, "ch")],
        "tenants": [
            {**common, "slug": "acme", "tier": "pro", "features": {"dynamic_planner": True}},
            {**common, "slug": "backed", "models": {**roles, "planning_fallback": "fallback"}},
            {**common, "slug": "pinned", "regions": ["ch"], "models": dict.fromkeys(roles, "down")},
            {**common, "slug": "walled", "private_hosts": [], "features": {"dynamic_planner": True}},
        ],
    }
