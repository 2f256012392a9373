"""Carries out a project's work: fetching data, writing and repairing code, and running cells."""

import asyncio
from contextlib import suppress

from django.conf import settings

from execution.driving.workbench import Workbench
from execution.kernels.kernel import NoSandbox
from execution.log.journal import DATABASE_AWAY, patiently
from execution.notebooks.research import latest_code, open_reach, packages
from execution.projects import commands as c
from execution.projects.files import MAX_FILE_BYTES, describe_files, files_of, store_file
from execution.projects.outputs import Outputs, as_text, store_outputs
from execution.projects.session import Session
from execution.projects.state import Project
from planning.prompts.coding import code_prompt, read_code
from planning.prompts.rendering import Situation
from planning.research.sources import SourceError, dataset_path, fetch_dataset
from tenants.gateway.calls import ModelError
from tenants.problems import Problem
from tenants.threads import in_thread

OUTPUTS_EVERY = 0.25
ERROR_KEPT = 3000


async def perform(work: c.Task | c.KeepKernel, project: Project, bench: Workbench) -> c.ProjectCommand:
    if isinstance(work, c.KeepKernel):
        await asyncio.sleep(settings.KERNEL_IDLE_SECONDS)
        return c.CloseKernel()
    match work.kind:
        case "fetch":
            return await _fetch(work.target, bench)
        case "write" | "repair":
            return await _write(work.target, project, bench)
        case "run":
            return await _run(work, project, bench)


async def _fetch(dataset: str, bench: Workbench) -> c.Fetched:
    if await in_thread(
        lambda: files_of(bench.stream).filter(path__startswith=f"{dataset_path(dataset)}/").exists()
    )():
        return c.Fetched(None)
    if (reach := await open_reach(bench)) is None:
        return c.Fetched("A region-pinned tenant uses no public source.")
    try:
        path, content = await fetch_dataset(
            dataset,
            base_url=settings.SOURCE_URLS["huggingface"],
            outbound=bench.tools.outbound,
            reach=reach,
            max_bytes=MAX_FILE_BYTES,
        )
        await in_thread(store_file)(bench.stream, path, content)
    except (SourceError, Problem) as error:
        return c.Fetched(str(error))
    return c.Fetched(None)


async def _write(id: str, project: Project, bench: Workbench) -> c.Written:
    job = project.jobs[0]
    order, ids, cell = job.commission, list(job.steps()), project.cell(id)
    assert order is not None
    earlier = [each.source for each in project.cells if each.id in ids[: ids.index(id)]]
    prompt = code_prompt(
        Situation(agent=order.agent, request=order.request, facts={}),
        job.steps()[id],
        files=await in_thread(describe_files)(bench.stream),
        packages=await packages(),
        earlier=latest_code(earlier),
        failed=(cell.source, job.trouble[1]) if cell and job.trouble else None,
    )
    try:
        answer = await bench.ask("chat", prompt, agent=order.agent.slug, conversation=order.conversation)
    except ModelError as error:
        return c.Written(None, str(error))
    # Half a program may well run, and do something else. An answer cut off after its code block is whole.
    if not (code := read_code(answer.text)) or (answer.finish != "stop" and answer.text.count("```") < 2):
        return c.Written(None, f"The model wrote no whole code ({answer.finish}).", actor="model:chat")
    return c.Written(code, actor="model:chat")


async def _run(task: c.Task, project: Project, bench: Workbench) -> c.Ran:
    cell, shown, changed = project.cell(task.target), list[Outputs]([[]]), asyncio.Event()
    assert cell is not None

    def show(outputs: Outputs) -> None:
        shown[0] = outputs
        changed.set()

    async def store(*, final: bool) -> None:
        await in_thread(store_outputs)(bench.stream, cell.id, str(task.number), list(shown[0]), final=final)

    session = bench.keep("kernel", lambda: Session(bench.stream))
    running = asyncio.create_task(session.run(cell.source, kernel=project.kernel, on_outputs=show))
    try:
        while not (await asyncio.wait([running], timeout=OUTPUTS_EVERY))[0]:
            if changed.is_set():
                changed.clear()
                with suppress(*DATABASE_AWAY):
                    await store(final=False)
        result = running.result()
        shown[0] = result.outputs
    except NoSandbox as refusal:
        shown[0] = [
            {
                "output_type": "error",
                "ename": "NoSandbox",
                "evalue": str(refusal),
                "traceback": [str(refusal)],
            }
        ]
        return c.Ran(error=str(refusal), no_sandbox=True, kernel_lost=True)
    finally:
        running.cancel()
        await asyncio.wait([running])
        # Raising now would have the cell run again.
        await patiently(lambda: store(final=True))
    return c.Ran(
        count=result.count,
        text=as_text(result.outputs),
        error=result.error and result.error[:ERROR_KEPT],
        repairable=not result.limit,
        kernel_lost=result.kernel_lost,
        actor="kernel",
    )
