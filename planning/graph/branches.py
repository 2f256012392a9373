"""Finds rules that test nothing real, and steps that no answers could lead to."""

import math
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

from planning.checklists.items import Item
from planning.graph.rules import Test
from planning.graph.steps import Step, ancestors
from tenants.problems import Fault


class Possible(NamedTuple):
    """What the rules on the way to a step leave possible of one item."""

    options: frozenset[str]
    low: float = -math.inf
    high: float = math.inf


def branch_faults(steps: Mapping[int, Step]) -> Iterator[Fault]:
    """For a plan whose steps are otherwise in order."""
    by_id = {step.id: (index, step) for index, step in steps.items()}
    paths: dict[str, dict[str, Possible]] = {}
    for id in TopologicalSorter({step.id: step.needs for step in steps.values()}).static_order():
        index, step = by_id[id]
        possible = paths[id] = _after([paths[need] for need in step.needs])
        if step.when is None or isinstance(step.when, str):
            continue
        collected = [item for need in ancestors(step, steps.values()) for item in by_id[need][1].checklist]
        for test, needed in step.when.tests():
            items = [item for item in collected if item.id == test.item]
            # Where an item is collected twice, what an earlier rule saw says nothing of its later value.
            if trouble := _trouble(test, items, possible if needed and len(items) == 1 else {}):
                yield Fault(trouble[0], f"steps[{index}].when", f'Step "{id}" {trouble[1]}.')


def _after(paths: list[dict[str, Possible]]) -> dict[str, Possible]:
    """A step runs after any one of its needs, so what is possible on any path is possible."""
    after = {}
    for item in set.intersection(*map(set, paths)) if paths else ():
        options, lows, highs = zip(*(path[item] for path in paths), strict=True)
        after[item] = Possible(frozenset().union(*options), min(lows), max(highs))
    return after


def _trouble(test: Test, items: list[Item], possible: dict[str, Possible]) -> tuple[str, str] | None:
    if not items:
        return "uncollected_value", f'has a rule on "{test.item}", which no step that it needs collects'
    if any(test.needs_type - {item.type} for item in items):
        return (
            "wrong_type",
            f'compares "{test.item}" as a {" and ".join(sorted(test.needs_type))}, which it is not',
        )
    choice = all(item.options for item in items)
    offered = frozenset(option.casefold() for item in items for option in item.options)
    for value in (*test.equals, *test.not_equals):
        if choice and value.casefold() not in offered:
            return "unreachable", f'has a rule on "{value}", which is not an option of "{test.item}"'
    before, (low, high) = possible.get(test.item, Possible(offered)), test.span
    left = possible[test.item] = Possible(
        frozenset(filter(test.admits, before.options)), max(before.low, low), min(before.high, high)
    )
    if left.low > left.high or (choice and not left.options):
        return "unreachable", f'can never be reached: no value of "{test.item}" leads to it'
    return None
