"""A scripted model with token probabilities, and the real embedding model, as a decision's counsel."""

import json

import pytest

from tests.support.model_server import ModelServer, Reply


@pytest.fixture(scope="module")
def server():
    with ModelServer(lambda call: "") as server:
        yield server


@pytest.fixture
async def counsel(server):
    """Makes a counsel whose model gives `answer`, and hesitates over the words in `doubts`."""
    # Not at the top: pytest may load this file before Django is set up.
    from planning.decisions.counsel import Counsel
    from planning.similarity.loading import Similarity, similarity
    from tenants.gateway.trial import trial_of
    from tenants.models import Endpoint

    assert similarity().wait(), "The embedding model could not be downloaded."
    async with trial_of(Endpoint(name="small", api="openai", base_url=server.url, model="small")) as ask:

        def counsel(answer, doubts=None, *, embedding=True):
            server.script = lambda call: Reply(json.dumps(answer), doubts=doubts)
            return Counsel(ask, (similarity() if embedding else Similarity("off")).compare)

        yield counsel
