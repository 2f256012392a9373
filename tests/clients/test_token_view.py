"""The view that docs/widget.md gives a site for handing out tokens."""

import json
import uuid
from functools import partial
from types import SimpleNamespace

import requests
from django.http import HttpResponse, JsonResponse
from django.test import RequestFactory
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from tests.support.manual import example


def test_it_resumes_starts_afresh_and_replaces_what_is_gone(deployment, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    server, session = deployment.api("acme", "server"), {}
    names = {
        each.__name__: each for each in (json, requests, partial, HttpResponse, JsonResponse, csrf_exempt)
    }
    names |= {"require_POST": require_POST, "PLANLOOM": server.url, "SERVER_KEY": server.secret}
    exec(example("docs/widget.md", "python"), names)

    def conversation(fresh):
        request = RequestFactory().post("/", {"fresh": fresh}, "application/json")
        request.user, request.session = SimpleNamespace(is_authenticated=True, pk=7), session
        return json.loads(names["chat_token"](request).content)["id"]

    first = conversation(fresh=False)
    assert conversation(fresh=False) == first
    assert conversation(fresh=True) != first
    session["conversation"] = gone = str(uuid.uuid4())
    assert conversation(fresh=False) != gone
