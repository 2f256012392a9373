"""Finds the conversation behind a thread id that a front end made up, and starts it if it is new."""

from uuid import UUID, uuid5

import orjson

from execution.conversations.opening import NewConversation, open_conversation
from execution.models import Stream
from execution.runtime import Runtime
from realtime.agui.requests import ThreadQuery
from tenants.access.admission import Peer
from tenants.access.callers import BACKENDS, Caller
from tenants.problems import Forbidden, parse

THREADS = UUID("6f0c1b0e-52a4-4d0b-9a57-0d6f5f0f7c31")


def conversation_of_thread(
    runtime: Runtime, caller: Caller, peer: Peer, agent: str, thread: str, query: ThreadQuery
) -> str:
    if caller.role not in BACKENDS:
        # With a public key, whoever guessed a thread's id could read it.
        raise Forbidden(
            "This address takes a secret key. From a web page, start a conversation, "
            "and use its token with /api/v1/conversations/{id}/ag-ui."
        )
    id = str(uuid5(THREADS, orjson.dumps([caller.tenant, agent, query.user, query.project, thread]).decode()))
    if not Stream.objects.filter(id=id).exists():
        new = {"agent": agent, **query.model_dump(include=set(NewConversation.model_fields))}
        open_conversation(runtime, caller, peer, parse(NewConversation, new), id)
    return id
