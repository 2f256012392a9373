"""What all decisions share: how a closed question is put to the quick model, and how its answer is read."""

from dataclasses import replace
from typing import Any

from planning.prompts.rendering import Situation, closed_object, render
from tenants.gateway.calls import Completion, Prompt
from tenants.problems import Malformed, read_json

TEXT = {"type": "string"}


def one_of(*words: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(dict.fromkeys(words))}


YES_OR_NO = one_of("yes", "no")


def question(
    template: str, situation: Situation, fields: dict[str, Any], *, max_tokens: int = 100, **values: Any
) -> Prompt:
    temperature = situation.agent.settings.quick_temperature
    prompt = render(
        template,
        situation,
        schema=closed_object(**fields),
        max_tokens=max_tokens,
        temperature=temperature,
        **values,
    )
    return replace(prompt, probabilities=True)


def read_object(answer: Completion) -> dict[str, Any] | None:
    if answer.finish != "stop":
        return None
    try:
        # Servers that ignore the schema tend to answer with a Markdown code block.
        content = read_json(answer.text.strip().removeprefix("```json").strip("`"))
    except Malformed:
        return None
    return content if isinstance(content, dict) else None


def read_word(answer: Completion, field: str) -> str | None:
    word = (read_object(answer) or {}).get(field)
    return word if isinstance(word, str) else None


def read_yes_or_no(answer: Completion, field: str = "answer") -> bool | None:
    return {"yes": True, "no": False}.get((read_word(answer, field) or "").lower())
