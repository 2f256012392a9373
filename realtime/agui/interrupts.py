"""Cards and reviews as interrupts."""

from typing import Any

from execution.conversations.shapes import Card, Field
from execution.plans.shapes import PlanView

Json = dict[str, Any]

YES_OR_NO = {"type": "object", "properties": {"approved": {"type": "boolean"}}, "required": ["approved"]}
FIELD_TYPES: dict[str, Json] = {"number": {"type": "number"}, "date": {"type": "string", "format": "date"}}


def is_for_user(card: Card) -> bool:
    return card.get("audience") != "staff"


def of_card(card: Card) -> Json:
    form = card["kind"] == "form"
    return {
        "id": card["id"],
        "reason": "input_required" if form else "confirmation",
        "message": card["title"],
        "responseSchema": _form_schema(card) if form else YES_OR_NO,
        "metadata": {"card": card},
    }


def of_plan(plan: PlanView) -> Json | None:
    """None unless it waits for a person's word."""
    schema: Json
    if "execute" in plan["actions"]:
        kind, properties = "review", {"verdict": {"enum": plan["actions"]}, "text": {"type": "string"}}
        schema = {"type": "object", "properties": properties, "required": ["verdict"]}
    elif "resume" in plan["actions"]:
        kind, schema = "stalled", YES_OR_NO
    else:
        return None
    return {
        "id": f"{kind}:{plan['id']}:{plan['revision']}",
        "reason": "confirmation",
        "message": f"{plan['title']}: {plan['banner']}",
        "responseSchema": schema,
        "metadata": {"plan": plan["id"]},
    }


def _form_schema(card: Card) -> Json:
    values = {"type": "object", "properties": {field["id"]: _field_schema(field) for field in card["fields"]}}
    actions = {"action": {"enum": card["actions"]}} if card["actions"] else {}
    return {"type": "object", "properties": {"values": values, **actions}}


def _field_schema(field: Field) -> Json:
    kind = {"enum": field["options"]} if field["options"] else FIELD_TYPES.get(field["type"])
    return {"title": field["label"], **(kind or {"type": "string"})}
