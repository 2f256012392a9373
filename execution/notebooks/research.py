"""Looks at the project's files, and searches the sources that the tenant has enabled."""

import asyncio
import logging
from collections.abc import Sequence

from django.conf import settings

from execution.driving.workbench import Workbench
from execution.kernels.kernel import installed_packages
from execution.log.reading import load
from execution.plans.state import Plan
from execution.projects.files import MAX_FILE_BYTES, describe_files
from execution.projects.machine import PROJECT
from planning.agents.spec import Source
from planning.drafting.notebook import Research
from planning.research.findings import Finding
from planning.research.sources import SourceError, preview_dataset, search
from tenants.outbound.reach import Reach
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

CODE_SHOWN = 3000


async def open_reach(bench: Workbench) -> Reach | None:
    """None for a region-pinned tenant, whose requests must never leave for a public source."""
    return None if (await bench.tenant()).regions else await bench.reach()


async def packages() -> list[str]:
    return await asyncio.to_thread(installed_packages, settings.KERNEL_PYTHON)


def latest_code(sources: Sequence[str]) -> list[str]:
    shown: list[str] = []
    for source in reversed(sources):
        if sum(map(len, shown)) + len(source) > CODE_SHOWN:
            break
        shown.insert(0, source)
    return shown


async def research(plan: Plan, bench: Workbench) -> Research:
    project = str(plan.brief.project)
    findings = await in_thread(describe_files)(project)
    if not plan.direct and plan.brief.agent.sources and (reach := await open_reach(bench)):
        for found in await asyncio.gather(
            *(_search(each, plan.brief.request, reach, bench) for each in plan.brief.agent.sources)
        ):
            findings += found
    # A plan stands on its own. Direct work goes on from what the kernel holds.
    state = (await in_thread(load)(PROJECT, project)).state
    cells = latest_code([cell.source for cell in state.cells if cell.id in state.warm]) if plan.direct else []
    return Research(findings=findings, packages=await packages(), cells=cells)


async def _search(source: Source, query: str, reach: Reach, bench: Workbench) -> list[Finding]:
    base_url, outbound = settings.SOURCE_URLS[source], bench.tools.outbound
    try:
        found = await search(source, query, base_url=base_url, outbound=outbound, reach=reach)
    except SourceError as error:
        logger.warning("Planning goes on without %s: %s", source, error)
        return []
    if source == "arxiv":
        return found
    previews = (
        preview_dataset(each.id, base_url=base_url, outbound=outbound, reach=reach, max_bytes=MAX_FILE_BYTES)
        for each in found
    )
    return [
        each.model_copy(update={"description": f"{each.description} Its file will be {path!r}.".strip()})
        for each, path in zip(found, await asyncio.gather(*previews, return_exceptions=True), strict=True)
        if isinstance(path, str)
    ]
