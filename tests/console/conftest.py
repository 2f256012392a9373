"""An operator, and the endpoints and assignments that they manage."""

import uuid

import pytest

from tests.support.accounts import form_in
from tests.support.model_server import ModelServer


@pytest.fixture
def operator():
    # Not at the top: pytest may load this file before Django is set up.
    from tests.support.people import signed_in

    client = signed_in("operator")
    client.submit = lambda address, **changes: client.post(address, form_in(client.get(address)) | changes)
    return client


@pytest.fixture
def model():
    with ModelServer(lambda call: "ready") as server:
        yield server


@pytest.fixture
def make_endpoint():
    from tenants.models import Endpoint

    usual = {"api": "openai", "base_url": "http://127.0.0.1:1/v1", "model": "small", "region": "eu"}
    return lambda **fields: Endpoint.objects.create(name=f"e-{uuid.uuid4().hex[:12]}", **usual | fields)
