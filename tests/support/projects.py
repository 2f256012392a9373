"""A project as its users see it, and what a well-behaved model would answer in one."""

import re
from dataclasses import dataclass

from tests.support.api import Api, until
from tests.support.team import script

CSV = b"city;sales\nPorto;1,5\nGraz;2,5\n"


def cell(id, code, *needs):
    return {"id": id, "kind": "cell", "title": f"Do {id}", "code": code, "needs": needs}


def sketch(id, code, *needs):
    return {
        "id": id,
        "title": f"Do {id}",
        "instructions": f"About {id}.",
        "sketch": code,
        "needs": needs or ["request"],
    }


def document(*steps, **fields):
    return {
        "title": "Sales",
        "summary": "Adds up.",
        "steps": steps,
        "datasets": ["none"],
        "papers": ["none"],
        **fields,
    }


ANALYSIS = document(sketch("s1", "x = 20"), sketch("s2", "print(x + 22)", "s1"))


def as_sketched(call):
    return "Here it is:\n" + re.search(r"```python.*```", call.lines[-1][1], re.DOTALL)[0]


def analyst(**changes):
    usual = {
        "draft": ANALYSIS,
        "code": as_sketched,
        "report": "The answer is there.",
        "work": {"wants": "code"},
    }
    return script(**usual | changes)


@dataclass(frozen=True)
class Project:
    api: Api
    id: str

    @classmethod
    def of(cls, api):
        return cls(api, api.expect(201, "POST", "/projects", {"name": "Sales"})["id"])

    def call(self, method, path="", body=None, status=200):
        return self.api.expect(status, method, f"/projects/{self.id}{path}", body)

    def chat(self, **fields):
        return self.api.chat("analyst", project=self.id, **fields)

    def add(self, source):
        return self.call("POST", "/cells", {"source": source}, 201)["id"]

    def statuses(self):
        return [each["status"] for each in self.call("GET")["cells"]]

    def run(self, scope="all", cell=None):
        self.call("POST", "/run", {"scope": scope, "cell": cell})
        until(lambda: not self.call("GET")["activity"], seconds=60)
        return self.printed()

    def printed(self):
        cells = self.call("GET", "/notebook")["cells"]
        return [
            "".join("".join(output.get("text", "")) for output in each["outputs"]).strip() for each in cells
        ]


def at_stage(chat, stage):
    return until(lambda: (plan := chat.plan())["stage"] == stage and plan, seconds=60, explain=chat.plan)


def give(chat, verdict, status=200, **fields):
    plan = chat.plan()
    body = {"verdict": verdict, "revision": plan["revision"], **fields}
    return chat.user.expect(status, "POST", f"/plans/{plan['id']}/verdict", body)
