"""Guides for end-to-end tests, and what a well-behaved model would answer them."""

INTAKE = {
    "slug": "intake",
    "title": "Getting started",
    "steps": [
        {
            "id": "who",
            "title": "About you",
            "instructions": "Ask for the name.",
            "checklist": [{"id": "name", "label": "Your name"}],
        },
        {
            "id": "papers",
            "title": "Papers",
            "needs": ["who"],
            "expandable": True,
            "instructions": "Collect the papers.",
            "checklist": [
                {"id": "passport", "label": "Passport number"},
                {"id": "issued", "label": "Date of issue", "type": "date"},
                {"id": "scan", "label": "Scan", "type": "file", "optional": True},
            ],
        },
    ],
}
REFUND = {
    "slug": "refund",
    "start": "The customer wants money back.",
    "title": "Refund",
    "steps": [
        {
            "id": "why",
            "title": "Reason",
            "checklist": [{"id": "reason", "label": "Reason"}],
            "done_when": "A fault is named.",
        },
        {
            "id": "check",
            "title": "Check",
            "needs": ["why"],
            "member": "service",
            "instructions": 'answer {"output": "Yes"}',
            "checklist": [{"id": "ours", "label": "Our fault", "type": "choice", "options": ["yes", "no"]}],
        },
        {
            "id": "pay",
            "title": "Pay",
            "needs": ["check"],
            "member": "order",
            "when": {"item": "ours", "equals": "yes"},
        },
        {"id": "sorry", "title": "Decline", "needs": ["check"], "when": {"item": "ours", "equals": "no"}},
    ],
}
SUBPLAN = {
    "title": "Find your papers",
    "steps": [
        {
            "title": "Locate the passport",
            "instructions": "Ask where it is kept.",
            "checklist": [{"label": "Passport number", "type": "text"}],
            "done_when": "",
        }
    ],
}
DESERVED = dict.fromkeys(("multi_step", "wants_guidance", "in_remit"), "yes")
USUAL = {
    "remit": {"subject": "companies", "fit": "related"},
    "storyline": {"storyline": "(none)"},
    "judge": {**DESERVED, "wants_guidance": "no"},
    "condition": {"answer": "yes"},
    "evidence": {},
    "draft": SUBPLAN,
    "chat": "Go on, please.",
}


def guides(members):
    guide = {
        "kind": "guide",
        "remit": "Help customers form a company.",
        "knowledge": [{"title": "Prices", "text": "Registration costs 300 euros."}],
        "members": members,
    }
    return [
        {**guide, "slug": "desk", "storylines": [INTAKE, REFUND]},
        {**guide, "slug": "intake", "storylines": [{**INTAKE, "start": "always"}]},
    ]
