import signal

import pytest


@pytest.fixture(scope="package")
def _cluster(tmp_path_factory):
    from benchmarks.faults.cluster import open_cluster

    with open_cluster(tmp_path_factory.mktemp("cluster"), lease=3) as cluster:
        yield cluster
        cluster.deployment.run("verify")


@pytest.fixture
def cluster(_cluster):
    """Two web processes and two workers, whichever the last test killed."""
    _cluster.start_workers(2 - len(_cluster.workers))
    _cluster.member.reset()
    yield _cluster
    _cluster.member.gate.set()
    for worker in _cluster.workers:
        worker.process.send_signal(signal.SIGCONT)


@pytest.fixture
def north(cluster):
    from tests.support.api import Api

    return Api(cluster.deployment.urls[0], cluster.keys["north"])
