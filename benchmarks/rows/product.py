"""The whole product, REST in and socket out, against LangGraph called in its own process."""

from collections.abc import Awaitable, Callable

from benchmarks.harness.client import Chat
from benchmarks.harness.langgraph import POOLED, TUNED, open_langgraph
from benchmarks.harness.product import open_product
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import REPLY, STEPS, chain, expect, keep_busy

LANES = 50


async def members(rig: Rig) -> None:
    """The whole product on plans of HTTP members, against LangGraph."""
    tasks = chain()
    await _compare(rig, "HTTP members", "member", lambda chat: chat.run_plan(tasks, "service"), target=2)


async def models(rig: Rig) -> None:
    """The whole product on plans of model members, against LangGraph with langchain-openai."""
    tasks = chain()
    await _compare(rig, "model members", "model", lambda chat: chat.run_plan(tasks, "writer"), target=2)


async def replies(rig: Rig) -> None:
    """The whole product on routed and streamed replies, against LangGraph with langchain-openai."""
    whole = []

    async def turn(chat: Chat) -> None:
        whole.append((await chat.ask(REPLY)).streamed == REPLY.output)

    await _compare(rig, "streamed replies", "replies", turn, target=1)
    rig.rows[-1].notes.append(
        f"Planloom streamed {sum(whole):,} of its {len(whole):,} replies to the last word"
    )


async def _compare(
    rig: Rig, title: str, work: str, turn: Callable[[Chat], Awaitable[object]], *, target: float
) -> None:
    per, units, calls = ("turn", 1, 2) if work == "replies" else ("step", STEPS, STEPS)
    mock, seconds = "member" if work == "member" else "model", rig.size(2, 0.5)
    row = rig.row(
        f"Whole product: {title}",
        ["Planloom", *POOLED],
        asides=list(TUNED),
        unit=f"{per}s/s",
        per=per,
        better="higher",
        target=target,
        peers=True,
    )
    async with open_product(rig) as product:
        chats = await product.chats(LANES)
        with open_langgraph(rig) as langgraph:
            for label in rig.interleaved(list(row.series)):
                before = await rig.calls_to(mock)
                async with rig.meter.lap(row, label, trail=product.caught_up) as lap:
                    if label == "Planloom":
                        # Longer, so that the cataloguing which it does every few seconds falls within it.
                        runs = await keep_busy(lambda lane: turn(chats[lane]), LANES, 4 * seconds)
                    else:
                        runs = await langgraph.run(
                            work, lanes=LANES, seconds=seconds, **(POOLED | TUNED)[label]
                        )
                    lap.units = runs * units
                expect(await rig.calls_to(mock) - before, runs * calls, f"Calls by {label}")
