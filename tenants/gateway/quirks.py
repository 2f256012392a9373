"""Fits a prompt to what an endpoint takes: as its test call found, or else as its answers show."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Literal

from tenants.gateway.calls import Prompt
from tenants.gateway.profile import Profile

Parameter = Literal["probabilities", "temperature", "schemas"]

#: What an endpoint calls each when it objects, starting with the one that is missed least.
NAMES: dict[Parameter, tuple[str, ...]] = {
    "probabilities": ("logprobs",),
    "temperature": ("temperature",),
    "schemas": ("response_format", "schema"),
}
SPELLED_OUT = "Answer with one JSON object and nothing else. It must fit this JSON schema:"


class Quirks:
    """What answers show is kept in this process only, until the endpoint or its profile changes."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.stored = stored
        profile = Profile.model_validate(stored)
        self._untested = {name for name in NAMES if getattr(profile, name) is None}
        self.refused = {name for name in NAMES if getattr(profile, name) is False}
        self.ignores_schemas = False

    def fit(self, prompt: Prompt, *, without: Collection[Parameter] = ()) -> Prompt:
        left_out = self.refused.union(without)
        if prompt.schema and ("schemas" in left_out or self.ignores_schemas):
            schema = json.dumps(prompt.schema, ensure_ascii=False)
            prompt = replace(prompt, system=f"{prompt.system}\n{SPELLED_OUT} {schema}".lstrip())
        return replace(
            prompt,
            schema=None if "schemas" in left_out else prompt.schema,
            temperature=None if "temperature" in left_out else prompt.temperature,
            probabilities=prompt.probabilities and "probabilities" not in left_out,
        )

    def suspect(self, sent: Prompt, objection: str | None) -> Parameter | None:
        """The parameter to go without next, after the endpoint has turned `sent` away."""
        if objection is None:
            return None
        used = {
            "probabilities": sent.probabilities,
            "temperature": sent.temperature is not None,
            "schemas": sent.schema is not None,
        }
        suspects = [name for name in NAMES if used[name] and name in self._untested]
        named = [name for name in suspects if any(word in objection for word in NAMES[name])]
        return next(iter(named or suspects), None)
