"""The fixtures of end-to-end tests."""

from contextlib import contextmanager

import pytest

from tests.support.api import until
from tests.support.deployment import Deployment
from tests.support.model_server import ModelServer
from tests.support.ports import free_port
from tests.support.sources import MockSources
from tests.support.team import MemberService, bundle, script
from tests.support.tool_server import ToolServer


@pytest.fixture(scope="session")
def _model():
    with ModelServer(script()) as server:
        yield server


@pytest.fixture(scope="session")
def _service():
    with MemberService() as service:
        yield service


@pytest.fixture(scope="session")
def sources():
    with MockSources() as mock:
        yield mock


@pytest.fixture(scope="session")
def _tools():
    with ToolServer() as server:
        yield server


@pytest.fixture
def tools(_tools):
    _tools.calls.clear()
    _tools.gate.clear()
    yield _tools
    _tools.gate.set()


@pytest.fixture
def model(_model, request):
    _model.calls.clear()
    _model.script = script()
    deployment = _deployment_of(request)
    yield _model
    # Work can follow a reply, as the judge does, and must not reach the next test's script.
    if deployment:
        until(deployment.is_idle)


@pytest.fixture
def service(_service, request):
    _service.reset()
    deployment = _deployment_of(request)
    yield _service
    _service.gate.set()
    # The steps that this lets go must not count among the next test's visits.
    if deployment:
        until(deployment.is_idle)


def _deployment_of(request):
    return request.getfixturevalue("deployment") if "deployment" in request.fixturenames else None


@pytest.fixture(scope="session")
def deploy(pytestconfig, tmp_path_factory, _model, _service, sources, _tools):
    """Whatever a test did to a deployment, its log must verify afterwards and hold no traceback."""

    @contextmanager
    def deployed(postgres=pytestconfig.postgres, redis=pytestconfig.redis, *, quiet=True):
        with Deployment(tmp_path_factory.mktemp("home"), postgres, redis) as deployment:
            deployment.env.update(PLANLOOM_ARXIV_URL=sources.url, PLANLOOM_HUGGINGFACE_URL=sources.url)
            deployment.apply(
                bundle(_model.url, _service.url, f"http://127.0.0.1:{free_port()}/v1", _tools.url)
            )
            yield deployment.start()
            deployment.run("verify")
            assert not (quiet and "Traceback" in deployment.log()), deployment.log()

    return deployed


@pytest.fixture(scope="session")
def deployment(deploy):
    with deploy() as shared:
        yield shared


@pytest.fixture(scope="session")
def api(deployment):
    return deployment.api("acme")


@pytest.fixture
def chat(api):
    return api.chat()
