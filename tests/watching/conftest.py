"""The admin site in process, on a log that the test writes."""

import html
import re

import pytest

# Models are imported within fixtures, since pytest may load this file before Django is set up.


@pytest.fixture
def history(tenant):
    from tests.support.history import open_history

    with open_history() as history:
        yield history


@pytest.fixture
def catalog(history):
    from execution.upkeep import update_catalog

    return lambda: history.runtime.wait_for(update_catalog())


@pytest.fixture
def person(tenant, history):
    from tests.support.people import signed_in

    return lambda role: signed_in(role, tenant, **{"asgi.scope": {"state": {"runtime": history.runtime}}})


@pytest.fixture
def admin(person):
    return person("admin")


@pytest.fixture
def read(admin):
    """The words on a page."""

    def read(address, **query):
        response = admin.get(f"/admin/{address}", query, follow=True)
        assert response.status_code == 200
        content = response.text.partition('id="content"')[2]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", content)).split())

    return read
