"""Steps per second on chains of no-op steps, each engine in a process of its own."""

from collections import Counter
from functools import partial

from benchmarks.harness.langgraph import ASIDES, SET_UPS, open_langgraph
from benchmarks.harness.product import install
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import STEPS, expect

#: Chains at once, seconds a round, and the target.
LOADS = ((50, 1.5, 8), (1, 0.6, 2))
TUNED_DBOS = "DBOS, threads, Planloom's GC tuning"


async def engine(rig: Rig) -> None:
    """Chains of no-op steps, against LangGraph and DBOS."""
    installation, dbos_database = await install(rig), rig.postgres.new_database()
    with (
        rig.module("Planloom", "contenders.planloom_engine", **installation.env) as planloom,
        rig.module("DBOS", "contenders.dbos_workflows", DATABASE_URL=dbos_database) as dbos,
        open_langgraph(rig) as langgraph,
    ):
        contenders = {
            "Planloom": partial(planloom.ask, "no_ops"),
            **{label: partial(langgraph.run, "no_ops", **set_up) for label, set_up in SET_UPS.items()},
            "DBOS, coroutines": partial(dbos.ask, "no_ops", coroutines=True),
            "DBOS, threads": partial(dbos.ask, "no_ops", coroutines=False),
            **{label: partial(langgraph.run, "no_ops", **set_up) for label, set_up in ASIDES.items()},
            TUNED_DBOS: partial(dbos.ask, "no_ops", coroutines=False, tuned=True),
        }
        chains: Counter[str] = Counter()
        for lanes, seconds, target in LOADS:
            row = rig.row(
                f"Engine: {lanes} at a time",
                list(contenders),
                asides=[*ASIDES, TUNED_DBOS],
                unit="steps/s",
                per="step",
                better="higher",
                target=target,
                peers=True,
            )
            for label in rig.interleaved(list(contenders)):
                async with rig.meter.lap(row, label) as lap:
                    runs = await contenders[label](lanes=lanes, seconds=rig.size(seconds, seconds / 3))
                    lap.units = runs * STEPS
                chains[label.partition(",")[0]] += runs
        complete = installation.count("execution_stream WHERE kind = 'plan' AND view->>'stage' = 'complete'")
        expect(complete, chains["Planloom"], "Planloom's stored plans")
        expect(
            rig.count(dbos_database, "dbos.operation_outputs"), chains["DBOS"] * STEPS, "DBOS's stored steps"
        )
