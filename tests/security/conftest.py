"""A tenant of its own for each test, on the session's deployment."""

import pytest

from tests.support.shops import new_shops


@pytest.fixture(scope="session")
def _shops():
    return []


@pytest.fixture
def shop(deployment, _shops):
    if not _shops:
        _shops += new_shops(deployment, 30)
    return _shops.pop()
