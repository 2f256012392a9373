"""Keeps secrets out of bundles: they come from the environment, and an export hides those in addresses."""

import os
import re
from collections.abc import Callable
from typing import Any

from tenants.problems import Fault, Invalid, Path, place_of

#: The keys whose values can hold a secret.
SENSITIVE = ("api_key", "base_url", "url")
VARIABLE = re.compile(r"\$\$(?=\$*\{)|\$\{(\w+)\}")
HIDDEN = "REDACTED"
CREDENTIAL = re.compile(
    r"(://)[^/?#\s]+(?=@)|([?&][\w.-]{0,40}(?:key|token|secret|pass|pwd|auth|sig|code)[\w.-]{0,40}=)[^&#\s]+",
    re.IGNORECASE,
)


def from_environment(data: Any) -> Any:
    """Replaces each `${NAME}`, and each `api_key_env` with the key that it names."""
    faults = []

    def variable(name: str, path: Path) -> str:
        if not (value := os.environ.get(name, "").strip()):
            # What does not look like a variable's name may be the secret itself.
            named = f"The variable {name}" if re.fullmatch("[A-Z0-9_]+", name) else "The variable named here"
            faults.append(Fault("missing_secret", place_of(path), f"{named} is not set. Export it first."))
        return value

    def fill(text: str, path: Path) -> str:
        return VARIABLE.sub(lambda found: variable(found[1], path) if found[1] else "$", text)

    data = _rewritten(data, fill)
    endpoints = data.get("endpoints") if isinstance(data, dict) else None
    for index, endpoint in enumerate(endpoints if isinstance(endpoints, list) else ()):
        if isinstance(endpoint, dict) and "api_key_env" in endpoint and "api_key" not in endpoint:
            name = str(endpoint.pop("api_key_env")).strip()
            endpoint["api_key"] = variable(name, ("endpoints", index, "api_key_env"))
    if faults:
        raise Invalid(faults)
    return data


def hidden(text: str) -> str:
    return CREDENTIAL.sub(lambda found: f"{found[1] or found[2]}{HIDDEN}", text)


def for_export(data: Any) -> Any:
    """Doubling `$` stops an address that a tenant wrote from reading the operator's environment."""
    return _rewritten(data, lambda text, _: re.sub(r"\$(?=\$*\{)", "$$", hidden(text)))


def restored(address: str, stored: list[str], place: str) -> str:
    """What an exported address stands for: the first of `stored` that is exported so."""
    if not any(found[0].endswith(HIDDEN) for found in CREDENTIAL.finditer(address)):
        return address
    if match := next((each for each in stored if hidden(each) == address), None):
        return match
    detail = f"The export hid a secret here, and none is stored. Write ${{NAME}} in place of {HIDDEN}."
    raise Invalid([Fault("missing_secret", place, detail)])


def _rewritten(value: Any, rewrite: Callable[[str, Path], str], path: Path = ()) -> Any:
    if isinstance(value, dict):
        return {key: _rewritten(item, rewrite, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_rewritten(item, rewrite, (*path, index)) for index, item in enumerate(value)]
    return rewrite(value, path) if isinstance(value, str) and path and path[-1] in SENSITIVE else value
