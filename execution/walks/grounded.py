"""Streams a guide's prose through the check on its figures, and names its sources."""

from collections.abc import Sequence
from dataclasses import replace

from execution.driving.workbench import Workbench
from execution.wording import say
from planning.knowledge.grounding import Grounder
from planning.knowledge.passages import Passage
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, Prompt


async def answer_grounded(
    prompt: Prompt,
    situation: Situation,
    passages: Sequence[Passage],
    bench: Workbench,
    *,
    turn: int,
    lead: str = "",
    trusted: Sequence[str] = (),
) -> Completion:
    """`lead` is streamed first. Figures may also come from what is `trusted`."""
    agent, locale = situation.agent, situation.locale
    tenants_words = (agent.remit, agent.instructions, *map(str, situation.facts.values()), *trusted)
    grounder = Grounder(
        passages, trusted="\n".join(tenants_words), said=situation.request, unknown=say(locale, "not_known")
    )
    show = bench.start_reply(turn)
    show(lead and f"{lead}\n\n")
    answer = await bench.ask(
        "chat", prompt, agent=agent.slug, on_text=lambda piece: show(grounder.feed(piece))
    )
    show(grounder.finish())
    text = grounder.text.strip()
    if sources := grounder.sources():
        show(credit := "\n\n" + say(locale, "source", titles=", ".join(sources)))
        text += credit
    return replace(answer, text=text)
