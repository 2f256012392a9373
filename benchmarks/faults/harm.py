"""The faults. Each returns once its victim is back, or replaced."""

import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random

from benchmarks.faults.cluster import Cluster, Worker
from tests.support.model_server import Reply


@dataclass(frozen=True)
class Fault:
    kind: str
    #: Seconds since the epoch, as in the log.
    began: float
    ended: float
    worker: str | None = None


Harm = Callable[[Cluster, Random], Fault]


def _busiest(cluster: Cluster) -> Worker:
    """A worker that fails with nothing in hand proves little."""
    deadline = time.monotonic() + 3
    while True:
        held, worker = max(
            ((cluster.held_by(each), each) for each in cluster.workers), key=lambda pair: pair[0]
        )
        if held or time.monotonic() > deadline:
            return worker
        time.sleep(0.1)


def _replace_worker(kind: str, stop: signal.Signals) -> Harm:
    def harm(cluster: Cluster, random: Random) -> Fault:
        cluster.workers.remove(worker := _busiest(cluster))
        began = time.time()
        worker.process.send_signal(stop)
        cluster.start_workers()
        code = worker.process.wait(60)
        if stop == signal.SIGTERM and code:
            raise RuntimeError(f"A worker that was asked to stop exited with {code}.")
        return Fault(kind, began, time.time(), worker.id)

    return harm


def freeze_worker(cluster: Cluster, random: Random) -> Fault:
    """For long enough to lose its leases. It wakes while its successor is still at the same work."""
    worker, began = _busiest(cluster), time.time()
    worker.process.send_signal(signal.SIGSTOP)
    time.sleep(cluster.lease * 0.8)
    while cluster.held_by(worker) and time.time() < began + 3 * cluster.lease:
        time.sleep(0.1)
    time.sleep(random.uniform(0, 0.3))
    worker.process.send_signal(signal.SIGCONT)
    return Fault("freeze worker", began, time.time(), worker.id)


def _replace_web(kind: str, stop: signal.Signals) -> Harm:
    def harm(cluster: Cluster, random: Random) -> Fault:
        index, began = random.randrange(2), time.time()
        cluster.deployment.webs[index].send_signal(stop)
        cluster.deployment.webs[index].wait(60)
        cluster.start_web(index)
        return Fault(kind, began, time.time())

    return harm


def _restart(kind: str, name: str) -> Harm:
    def harm(cluster: Cluster, random: Random) -> Fault:
        service, began = getattr(cluster, name), time.time()
        service.stop()
        time.sleep(random.uniform(0, 1.5 * cluster.lease))
        service.start()
        return Fault(kind, began, time.time())

    return harm


def _sicken(kind: str, reply: Reply) -> Harm:
    def harm(cluster: Cluster, random: Random) -> Fault:
        began, cluster.sickness = time.time(), reply
        time.sleep(random.uniform(1, 2))
        cluster.sickness = None
        return Fault(kind, began, time.time())

    return harm


#: Faults of one track follow one another, so a worker and a web process are always left. Tracks overlap.
TRACKS: tuple[Mapping[str, Harm], ...] = (
    {
        "kill worker": _replace_worker("kill worker", signal.SIGKILL),
        "freeze worker": freeze_worker,
        "stop worker": _replace_worker("stop worker", signal.SIGTERM),
    },
    {
        "kill web": _replace_web("kill web", signal.SIGKILL),
        "stop web": _replace_web("stop web", signal.SIGTERM),
        "restart Redis": _restart("restart Redis", "redis"),
        "restart PostgreSQL": _restart("restart PostgreSQL", "postgres"),
    },
    {
        "model hangs": _sicken("model hangs", Reply("One two three", hang_after=1)),
        "model fails": _sicken("model fails", Reply(status=500)),
        "model is busy": _sicken("model is busy", Reply(status=429, headers={"Retry-After": "1"})),
    },
)
KINDS = [kind for track in TRACKS for kind in track]


def schedule(count: int, random: Random) -> list[str]:
    """Every kind comes once, in a random order, before any comes again."""
    rounds = range(-(-count // len(KINDS)))
    return [kind for _ in rounds for kind in random.sample(KINDS, len(KINDS))][:count]
