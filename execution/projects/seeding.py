"""Makes a project from a command, where no server is running."""

import asyncio
from uuid import uuid4

from execution.core.orders import Order
from execution.log.committer import Committer, new_store
from execution.log.journal import Journal
from execution.models import Stream
from execution.projects.commands import CreateProject
from execution.projects.files import store_file
from execution.projects.machine import PROJECT
from execution.runtime import in_background


def ensure_project(name: str, files: dict[str, bytes]) -> None:
    if Stream.objects.filter(kind="project", view__name=name).exists():
        return
    id, committer = str(uuid4()), Committer(new_store())

    async def create() -> None:
        async with in_background(committer.run()):
            await Journal(committer).submit(Order(PROJECT, id, [CreateProject(name)], opens=True))

    for path, content in files.items():
        store_file(id, path, content)
    asyncio.run(create())
