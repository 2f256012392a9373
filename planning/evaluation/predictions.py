"""Sends a case through the decisions of a live turn. None stands for an answer that was of no use."""

from planning.decisions.counsel import Counsel
from planning.decisions.evidence import find_evidence
from planning.decisions.judge import judge
from planning.decisions.route import choose_route
from planning.decisions.triage import choose_storyline, is_within
from planning.decisions.verdict import read_verdict
from planning.drafting.team import read_team_draft, team_draft_prompt
from planning.evaluation import cases as c
from planning.graph.steps import Graph
from planning.prompts.rendering import Situation
from tenants.problems import Fault, Invalid


async def predict(counsel: Counsel, case: c.Case) -> object:
    situation = case.situation
    match case:
        case c.RouteCase():
            routing = await choose_route(counsel, situation)
            return routing.route if routing.readable else None
        case c.JudgeCase():
            scores = await judge(counsel, situation)
            # A turn that is refused is never judged. Asking in this order gives the same, in fewer calls.
            return scores and scores.deserve_offer and await is_within(counsel, situation) is not False
        case c.RemitCase():
            return {True: "inside", False: "outside", None: None}[await is_within(counsel, situation)]
        case c.StorylineCase():
            routing = await choose_storyline(counsel, situation, case.storylines)
            return (routing.storyline or "none") if routing.readable else None
        case c.VerdictCase():
            return "approve" if await read_verdict(counsel, situation) == "execute" else "other"
        case c.EvidenceCase():
            return await find_evidence(counsel, situation, case.checklist, asked=case.asked)
        case _:
            return await _draft(counsel, situation)


async def _draft(counsel: Counsel, situation: Situation) -> object:
    faults: list[Fault] = []
    for _ in range(1 + situation.agent.settings.draft_retries):
        answer = await counsel.ask(team_draft_prompt(situation, faults))
        try:
            return shape_of(await read_team_draft(counsel, answer, situation))
        except Invalid as invalid:
            faults = [*invalid.faults, *faults]
    return None


def shape_of(graph: Graph) -> dict[str, object]:
    members = {step.id: step.member for step in graph.steps if step.kind == "agent"}
    edges = dict.fromkeys((members[need], members[step.id]) for step in graph.steps for need in step.needs)
    return {"members": list(dict.fromkeys(members.values())), "edges": [list(edge) for edge in edges]}
