"""A model that hesitates is corrected. One that is sure, or gives no probabilities, is not."""

from dataclasses import replace

import pytest

from planning.agents.spec import AgentSpec
from planning.checklists.items import Item
from planning.checklists.repeats import asks_again
from planning.decisions.evidence import find_evidence
from planning.decisions.judge import judge
from planning.decisions.odds import odds_of
from planning.decisions.route import choose_route
from planning.decisions.triage import choose_storyline, is_within
from planning.decisions.verdict import read_verdict
from planning.drafting.team import read_team_draft, team_draft_prompt
from planning.prompts.rendering import Situation
from tenants.problems import Invalid
from tests.support.team import draft, routed, step

SKILLS = {"florist": "Sends flowers", "taxi": "Orders a taxi", "baker": "Bakes cakes and bread"}
TEAM = AgentSpec(
    slug="t", kind="team", members=[{"name": name, "skills": [skill]} for name, skill in SKILLS.items()]
)
GUIDE = AgentSpec(slug="g", kind="guide", remit="Help people with passports and identity cards.")
#: Token probabilities that show no doubt, and none at all.
UNDOUBTED = ({}, None)


def to(agent, text):
    return Situation(agent=agent, request=text, facts={})


def torn(word, *others):
    return {word: {word: 0.55, **dict.fromkeys(others, 0.4 / len(others)), "~": 0.001}}


@pytest.mark.parametrize(
    ("text", "said", "doubts", "meant"),
    [
        ("Get me a cab to the station", ("plan", "none"), torn("plan", "single"), ("single", "taxi")),
        ("Bake a cake, and send flowers to Jo", ("single", "baker"), torn("single", "plan"), ("plan", None)),
        ("What's your name?", ("single", "baker"), torn("single", "chat"), ("small_talk", None)),
        ("I'd like a loaf of rye", ("single", "taxi"), torn("taxi", "baker"), ("single", "baker")),
    ],
)
async def test_a_route(counsel, text, said, doubts, meant):
    answer = routed(*said)
    routing = await choose_route(counsel(answer, doubts), to(TEAM, text))
    assert (routing.route, routing.member) == meant
    for sure in UNDOUBTED:
        routing = await choose_route(counsel(answer, sure), to(TEAM, text))
        assert (routing.route, routing.member or "none") == said


@pytest.mark.parametrize(
    ("manner", "said", "doubts", "meant"),
    [
        ({}, "single", torn("taxi", "baker"), "baker"),
        ({}, "single", torn("single", "plan"), "taxi"),
        ({"approval": "user"}, "single", torn("taxi", "baker"), "taxi"),
        ({"url": "https://example.com/"}, "single", torn("taxi", "baker"), "taxi"),
        ({"url": "https://example.com/"}, "plan", torn("plan", "single"), None),
    ],
)
async def test_likeness_overrules_only_a_doubted_member_and_never_for_one_that_can_act(
    counsel, manner, said, doubts, meant
):
    members = [
        {"name": "taxi", "skills": [SKILLS["taxi"]]},
        {"name": "baker", "skills": [SKILLS["baker"]], **manner},
    ]
    situation = to(AgentSpec(slug="t", kind="team", members=members), "I'd like a loaf of rye")
    assert (await choose_route(counsel(routed(said, "taxi"), doubts), situation)).member == meant


async def test_likeness_is_no_sign_in_a_language_that_the_embedding_model_lacks(counsel):
    hesitant = counsel(routed("plan"), torn("plan", "single"))
    assert (await choose_route(hesitant, to(TEAM, "Zamów taksówkę oraz upiecz ciasto"))).route == "plan"


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("Zamów mi taksówkę oraz upiecz mi ciasto", "plan"),
        ("Zamów mi taksówkę na dworzec", "single"),
        ("Order me a taxi and get some roses for Jo", "plan"),
        ("Order me a taxi, I am in a hurry", "single"),
    ],
)
async def test_a_second_task_is_not_left_undone_by_a_model_that_leans_to_one_member(counsel, text, route):
    leaning = counsel(routed("single", "taxi"), {"single": {"single": 0.99, "plan": 0.009, "~": 1e-9}})
    assert (await choose_route(leaning, to(TEAM, text))).route == route


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("My passport expired and I have no idea where to start", True),
        ("What does a passport cost?", False),
        ("I want to plant an orchard and I have no idea where to start", False),
    ],
)
async def test_an_offer(counsel, text, offered):
    yes = dict.fromkeys(("wants_guidance", "multi_step", "in_remit"), "yes")
    assert (await judge(counsel(yes, torn("yes", "no")), to(GUIDE, text))).deserve_offer is offered
    for sure in UNDOUBTED:
        assert (await judge(counsel(yes, sure), to(GUIDE, text))).deserve_offer


async def test_a_refusal(counsel):
    no, doubts = {"fit": "unrelated"}, torn("unrelated", "related")
    assert await is_within(counsel(no, doubts), to(GUIDE, "It is number C01X00T47"))
    assert not await is_within(counsel(no, doubts), to(GUIDE, "A good recipe for dinner, please"))
    assert await is_within(
        counsel(no, doubts, embedding=False), to(GUIDE, "A good recipe for dinner, please")
    )
    for sure in UNDOUBTED:
        assert await is_within(counsel(no, sure), to(GUIDE, "Renew my passport")) is False


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("I need to renew my passport", True),
        ("What does renewing a passport cost?", False),
        ("It's Jon, not John", False),
    ],
)
async def test_a_storyline(counsel, text, starts):
    answer, openings = (
        {"wants": "action", "storyline": "renew"},
        {"renew": "The customer wants to renew a passport."},
    )
    doubts = torn("action", "information") | torn("renew", "(")
    assert (
        bool((await choose_storyline(counsel(answer, doubts), to(GUIDE, text), openings)).storyline) is starts
    )
    assert (await choose_storyline(counsel(answer, {}), to(GUIDE, text), openings)).storyline == "renew"


@pytest.mark.parametrize(
    ("text", "chance", "meaning"),
    [
        ("Yes, that suits me well", 0.95, "execute"),
        ("Yes, that suits me well", 0.52, "unsure"),
        ("Good. Print the table in landscape", 0.95, "unsure"),
        ("Sure, on Friday", 0.99999, "revise"),
        ("Oui ?", 0.99999, "question"),
    ],
)
async def test_an_approval(counsel, text, chance, meaning):
    doubts = {"approval": {"approval": chance, "change": 1 - chance, "~": 1e-9}}
    assert await read_verdict(counsel({"reply": "approval"}, doubts), to(GUIDE, text)) == meaning


async def test_a_drafts_members(counsel):
    plan = draft(
        {**step("a", member="taxi"), "title": "Bake a cake"},
        {**step("b", member="florist"), "title": "Send roses"},
    )
    situation = to(TEAM, "A cake and roses")
    for doubts, first in ((torn("taxi", "baker"), "baker"), ({}, "taxi"), (None, "taxi")):
        given = counsel(plan, doubts)
        graph = await read_team_draft(given, await given.ask(team_draft_prompt(situation, [])), situation)
        assert [each.member for each in graph.steps] == [first, "florist"]


@pytest.mark.parametrize(
    ("text", "item", "quote", "words"),
    [
        ("Could you make it 4 May?", {"label": "Day", "type": "date"}, "4 May", "4 May"),
        ("Is 4 May possible?", {"label": "Day", "type": "date"}, "4 May", None),
        ("We pay in 25,000 euros", {"label": "Capital", "type": "number"}, "25000", "25,000"),
        ("We pay in 25,000 euros", {"label": "Capital", "type": "number"}, "2500", None),
        ("We pay in two hundred and five euros", {"label": "Capital"}, "205", "two hundred and five"),
        ("We pay in two hundred euros", {"label": "Capital", "type": "number"}, "2", None),
        ("We are twenty five people", {"label": "Budget", "type": "number"}, "2.5", None),
        ("The blue one please", {"label": "Quantity", "type": "number"}, "1", None),
        ("A table for two please", {"label": "Time of arrival"}, "2:00", None),
        ("Come at two pm", {"label": "Time of arrival"}, "two", "two pm"),
        ("Ghent's fine", {"label": "City"}, "Ghent", "Ghent"),
        ("We are at Macy's", {"label": "Shop"}, "Macy's", "Macy's"),
        ("Come at nine pm", {"label": "Time of arrival"}, "9:00", "nine pm"),
        ("Let's say 10:30", {"label": "Date of arrival"}, "10:30", None),
        ("From next Tuesday", {"label": "City of departure"}, "next Tuesday", None),
        ("On Tuesday next week at 9", {"label": "Date of arrival"}, "Tuesday", "Tuesday next week"),
        ("At a quarter to 8", {"label": "Time of arrival"}, "quarter past 8", "quarter to 8"),
        ("Just after Easter", {"label": "Date of arrival"}, "after Easter", "after Easter"),
    ],
)
async def test_evidence_must_be_stated_and_of_the_right_kind(counsel, text, item, quote, words):
    found = await find_evidence(counsel({"x": quote}), to(GUIDE, text), [Item(id="x", **item)], asked="")
    assert found.get("x") == words


@pytest.mark.parametrize(("chance", "found"), [(0.6, {"x": "Den Haag"}), (0.05, {})])
async def test_a_quote_that_the_model_nearly_began_counts(counsel, chance, found):
    given = counsel({"x": "none"}, {"none": {"none": 1 - chance, "Den": chance}})
    items = [Item(id="x", label="Town")]
    assert await find_evidence(given, to(GUIDE, "We moved to Den Haag in May"), items, asked="") == found
    assert not await find_evidence(given, to(GUIDE, "We moved to Den Haag"), items, asked="", ticked=["x"])


@pytest.mark.parametrize(
    ("reply", "again"),
    [
        ("Thanks! What is your full name and your email address?", True),
        ("Please provide your full name.", True),
        ("I have your full name. What is your email address?", False),
        ("Is your full name Ada Byron, and what is your email address?", False),
    ],
)
def test_a_reply_that_asks_for_what_is_known_is_noticed(reply, again):
    assert (
        asks_again(reply, [("Your full name", "Ada Byron"), ("Address", "1 Fern Road")], ["Email address"])
        is again
    )


@pytest.mark.parametrize(("manner", "member"), [({}, "wines"), ({"approval": "user"}, "parcels")])
async def test_a_doubted_step_never_moves_to_a_member_that_can_act(counsel, manner, member):
    members = [
        {"name": "parcels", "skills": ["Tracks parcels"]},
        {"name": "wines", "skills": ["Recommends a wine for a meal"], **manner},
    ]
    situation = to(AgentSpec(slug="t", kind="team", members=members), "Which wine goes with fish?")
    given = counsel(draft({**step("a", member="parcels"), "title": "Recommend a wine"}), torn("parcels", "x"))
    graph = await read_team_draft(given, await given.ask(team_draft_prompt(situation, [])), situation)
    assert [each.member for each in graph.steps] == [member]


async def test_a_draft_that_loops_until_the_cap_is_refused_whole(counsel):
    steps = ({**step(id, member="taxi"), "title": "Order a taxi"} for id in "abcdefg")
    given, situation = counsel(draft(*steps), torn("taxi", "x")), to(TEAM, "Seven taxis")
    whole = await given.ask(team_draft_prompt(situation, []))
    with pytest.raises(Invalid):
        await read_team_draft(given, replace(whole, text=whole.text[:-20], finish="length"), situation)


LEANS_TO_END = {",": {",": 0.4, "]": 0.3, "]}": 0.3}}


@pytest.mark.parametrize(
    ("approach", "titles", "doubts", "kept"),
    [
        ("Bake a cake, then send roses.", "abcd", LEANS_TO_END, 2),
        ("Bake a cake, send roses, and order a taxi.", "abcd", LEANS_TO_END, 3),
        ("Order each of the four taxis.", "abcd", torn(",", "]"), 4),
        ("Bake a cake, then send roses.", "abbb", torn(",", "]"), 2),
        *(("Bake a cake, then send roses.", "abbb", sure, 4) for sure in UNDOUBTED),
    ],
)
async def test_a_planner_that_runs_on_is_stopped(counsel, approach, titles, doubts, kept):
    steps = (
        {**step(id, member="taxi"), "title": f"Ö {title}"} for id, title in zip("abcd", titles, strict=True)
    )
    given, situation = counsel({"approach": approach, **draft(*steps)}, doubts), to(TEAM, "A cake and roses")
    answer = await given.ask(team_draft_prompt(situation, []))
    graph = await read_team_draft(given, answer, situation)
    assert [each.title for each in graph.steps] == [f"Ö {title}" for title in titles[:kept]]
    assert answer.usage.input_tokens > 0 < answer.usage.output_tokens


async def test_an_approach_without_an_end_is_broken_off_and_refused(counsel):
    given = counsel({"approach": "Order a taxi, " * 200, **draft(step("a", member="taxi"))}, {})
    answer = await given.ask(team_draft_prompt(situation := to(TEAM, "A taxi"), []))
    assert answer.usage.output_tokens < 100
    with pytest.raises(Invalid):
        await read_team_draft(given, answer, situation)


async def test_an_oversize_plan_is_refused_whole_however_much_its_planner_hesitates(counsel):
    ids = "abcdefghijklmnopqrst"
    steps = (step(id, member="taxi") for id in ids)
    given = counsel({"approach": ", ".join(f"do {id}" for id in ids), **draft(*steps)}, LEANS_TO_END)
    situation = to(TEAM, "Twenty things")
    with pytest.raises(Invalid, match="14 steps"):
        await read_team_draft(given, await given.ask(team_draft_prompt(situation, [])), situation)


@pytest.mark.parametrize("text", ["ok :(", "Yeah, sure..."])
async def test_a_reluctant_yes_approves_nothing(counsel, text):
    assert await read_verdict(counsel({"reply": "approval"}, {}), to(TEAM, text)) == "unsure"


async def test_a_sure_answer_is_sure_even_if_its_rivals_are_spellings_of_itself(counsel):
    given = counsel({"reply": "no"}, {"no": {"no": 0.9998, "No": 0.0001, " no": 0.00009}})
    assert odds_of(await given.ask(team_draft_prompt(to(TEAM, "x"), [])), "reply", "yes", ["no"]) < -6
