"""The engine, in process, when what it holds is taken from under it."""

import asyncio
import gc

import pytest

from execution.driving.engine import Engine
from execution.driving.roster import Sighting
from execution.models import CellRun, StoredEvent, Stream
from execution.plans.commands import FinishStep
from execution.projects.outputs import store_outputs
from tenants.problems import NotFound
from tests.support.runtime import converse, journal_on, post, start_plan

pytestmark = [pytest.mark.both_modes, pytest.mark.usefixtures("tenant")]


@pytest.mark.parametrize("work_fails", [False, True])
async def test_a_stream_that_is_erased_in_mid_step_is_dropped_quietly(tenant, caplog, work_fails):
    async def perform(work, plan, bench):
        StoredEvent.objects.all().delete()
        Stream.objects.all().delete()
        erased.set()
        assert not work_fails
        return FinishStep(work.step, "Done")

    # What earlier tests left behind may log as it is collected.
    gc.collect()
    caplog.clear()
    erased = asyncio.Event()
    async with journal_on() as journal:
        plan = await start_plan(journal, chat := await converse(journal))
        engine = Engine(journal, None, {"plan": perform}, lease_seconds=15, max_claims=1)
        engine.wake(Sighting(tenant.id, "plan", plan))
        await erased.wait()
        await engine.hand_over(10)
        await engine.close()
        with pytest.raises(NotFound):
            await post(journal, chat, "Anyone there?")
    assert not caplog.records
    assert not Stream.objects.exists()


def test_a_worker_that_wakes_up_late_does_not_replace_a_cells_newer_output():
    project = "00000000-0000-0000-0000-000000000001"
    for run in ("9", "10", "9"):
        store_outputs(project, "cell", run, [], final=True)
    assert list(CellRun.objects.values_list("run", flat=True)) == ["10"]
