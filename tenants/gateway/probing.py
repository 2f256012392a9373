"""The operator's test call: whether an endpoint answers, how fast, and which parameters really work."""

import json
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime

from tenants.gateway.calls import Completion, Line, ModelError, Prompt
from tenants.gateway.profile import Profile
from tenants.gateway.trial import trial_of
from tenants.models import Endpoint

# The room is for models that think first.
PLAIN = Prompt(system="", lines=(Line("user", "Reply with the one word: ready"),), max_tokens=200)
# The prompt names none of this, so only an endpoint that passes the schema on can produce it.
EXPECTED = {"shuttle": "weft"}
SCHEMA = {
    "type": "object",
    "properties": {"shuttle": {"type": "string", "enum": ["weft"]}},
    "required": ["shuttle"],
    "additionalProperties": False,
}


async def probe(endpoint: Endpoint) -> Profile:
    """Make four short calls. Saves nothing, and reports a failure in the profile instead of raising."""
    strict = copy(endpoint)
    # Otherwise the very parameter on trial would be left out.
    strict.profile = Profile(schemas=True, temperature=True, probabilities=True).model_dump(mode="json")
    async with trial_of(strict) as ask:
        try:
            first = await ask(PLAIN)
        except ModelError as error:
            return Profile(tested_at=datetime.now(UTC), reachable=False, fault=str(error))
        seconds = [first.usage.seconds]

        def accepted(answer: Completion) -> bool:
            # The first call may have had to load the model.
            seconds.append(answer.usage.seconds)
            return True

        temperature = await _works(ask, replace(PLAIN, temperature=0.1), accepted)
        probabilities = await _works(ask, replace(PLAIN, probabilities=True), _has_rivals)
        schemas = await _works(ask, replace(PLAIN, schema=SCHEMA), _fits_schema)
    return Profile(
        tested_at=datetime.now(UTC),
        reachable=True,
        seconds=min(seconds),
        schemas=schemas,
        temperature=temperature,
        probabilities=probabilities,
    )


async def _works(
    ask: Callable[[Prompt], Awaitable[Completion]], prompt: Prompt, shown: Callable[[Completion], bool | None]
) -> bool | None:
    """None where the call proved nothing, as when the endpoint was merely busy."""
    try:
        return shown(await ask(prompt))
    except ModelError as error:
        return False if error.failure == "rejected" else None


def _has_rivals(answer: Completion) -> bool:
    return any(len(token.rivals) > 1 for token in answer.tokens)


def _fits_schema(answer: Completion) -> bool | None:
    try:
        return bool(json.loads(answer.text) == EXPECTED)
    except (ValueError, RecursionError):
        return False if answer.finish == "stop" else None
