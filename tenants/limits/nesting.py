"""Refuses data that is nested more deeply than anything of ours is."""

from tenants.problems import Malformed

MAX_NESTING = 64
TOO_DEEP = f"This is nested too deeply. The limit is {MAX_NESTING} levels."


def shallow(data: object) -> object:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        if not (holders := [each for each in level if isinstance(each, dict | list)]):
            return data
        level = [item for each in holders for item in (each.values() if isinstance(each, dict) else each)]
    raise Malformed(TOO_DEEP)
