"""Celery spreads the work; the database remembers it. A task is only a nudge, and may be lost or repeated."""

import asyncio
import logging
from contextlib import suppress

from celery import Celery
from django.conf import settings

from execution.driving.roster import Sighting

logger = logging.getLogger(__name__)

DRIVE = "planloom.drive"
# A task costs as much as several steps, so a burst shares tasks. They stay small, to spread over the workers.
STREAMS_PER_TASK = 16
GATHER_SECONDS = 0.01
#: The kinds of stream that each queue's workers drive.
QUEUES = {"chats": ("conversation", "plan"), "notebooks": ("project",)}

app = Celery("planloom", broker=settings.REDIS_URL)
app.conf.update(
    task_default_queue="planloom.chats",
    task_ignore_result=True,
    # With late acks, a restart of Redis leaves a worker alive but deaf.
    task_acks_late=False,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Keeping a task in Redis until its ack takes two more round trips, and a lost nudge is harmless.
    broker_transport_options={"socket_connect_timeout": 2, "ack_emulation": False},
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # Tasks return at once, so this changes nothing. Left unset, it warns at each restart of Redis.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_redirect_stdouts=False,
)


class Nudger:
    """Sends nudges off the request's path: with Redis down, each one blocks before it fails."""

    def __init__(self) -> None:
        self._unsent: asyncio.Queue[Sighting] = asyncio.Queue(maxsize=1000)

    def nudge(self, seen: Sighting) -> None:
        with suppress(asyncio.QueueFull):
            self._unsent.put_nowait(seen)

    async def run(self) -> None:
        while True:
            waiting = [await self._unsent.get()]
            while len(waiting) < STREAMS_PER_TASK and not self._unsent.empty():
                waiting.append(self._unsent.get_nowait())
            try:
                await asyncio.to_thread(_send, waiting)
                if self._unsent.qsize() < STREAMS_PER_TASK:
                    await asyncio.sleep(GATHER_SECONDS)
            except Exception as error:
                logger.warning("Could not nudge a worker; its sweep will find the work: %r", error)
                while not self._unsent.empty():
                    self._unsent.get_nowait()


def _send(waiting: list[Sighting]) -> None:
    for queue, kinds in QUEUES.items():
        if streams := [
            (each.tenant, each.kind, each.stream, each.trace) for each in waiting if each.kind in kinds
        ]:
            app.send_task(DRIVE, (streams,), expires=60, queue=f"planloom.{queue}")
