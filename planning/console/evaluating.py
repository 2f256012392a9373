"""Runs the built-in evaluation cases against an endpoint, beside the requests of a web process."""

import asyncio
import logging
import threading
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from planning.evaluation.builtin import run_builtin
from tenants.audit import audit
from tenants.gateway.calls import ModelError
from tenants.models import Endpoint, Evaluation
from tenants.problems import WrongStage
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
#: After this much silence, the process that ran it counts as gone.
LEASE = timedelta(seconds=30)


def running() -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(alive_until__gt=Now())


@transaction.atomic
def start(endpoint_id: int, *, sample: int | None, actor: str) -> None:
    endpoint = Endpoint.objects.select_for_update(no_key=True).get(id=endpoint_id)
    if running().filter(endpoint=endpoint).exists():
        raise WrongStage("An evaluation of this endpoint is running already.")
    Evaluation.objects.filter(endpoint=endpoint).delete()
    id = Evaluation.objects.create(endpoint=endpoint, alive_until=Now() + LEASE).id
    audit(actor=actor, action="Started evaluation", subject=endpoint.name)
    # On a loop of its own, so that its prompts and scoring never hold up a socket.
    thread = threading.Thread(
        target=lambda: asyncio.run(_run(id, endpoint, sample)), name="evaluation", daemon=True
    )
    transaction.on_commit(thread.start)


@transaction.atomic
def stop(endpoint: Endpoint, *, actor: str) -> None:
    """Whichever process runs it notices at its next beat."""
    if running().filter(endpoint=endpoint).update(alive_until=None, fault="It was stopped."):
        audit(actor=actor, action="Stopped evaluation", subject=endpoint.name)


async def _run(id: int, endpoint: Endpoint, sample: int | None) -> None:
    progress: dict[str, object] = {}

    async def record(**values: object) -> bool:
        """False once the run has been stopped or replaced, or its endpoint changed."""
        own = Evaluation.objects.filter(id=id, alive_until__isnull=False)
        return bool(await in_thread(own.update)(**progress, **values))

    work = asyncio.create_task(
        run_builtin(
            endpoint, sample=sample, on_progress=lambda done, total: progress.update(done=done, total=total)
        )
    )
    try:
        while not (await asyncio.wait([work], timeout=BEAT_SECONDS))[0]:
            if not await record(alive_until=Now() + LEASE):
                return
        await record(alive_until=None, results=[each.model_dump(mode="json") for each in work.result()])
    except ModelError as error:
        await record(alive_until=None, fault=str(error))
    except Exception:
        logger.exception("The evaluation of %s failed.", endpoint)
        await record(alive_until=None, fault="It failed. The server's log says why.")
    finally:
        work.cancel()
