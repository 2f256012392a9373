"""Finds rules that test nothing real, and steps that no answers could lead to."""

from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter

from planning.checklists.items import Item
from planning.graph.rules import Rule
from planning.graph.steps import Step, ancestors
from tenants.problems import Fault

#: For each choice that the rules so far have narrowed, the options still possible.
Options = dict[str, frozenset[str]]


def branch_faults(steps: Mapping[int, Step]) -> Iterator[Fault]:
    """For a plan whose steps are otherwise in order."""
    by_id = {step.id: (index, step) for index, step in steps.items()}
    possible: dict[str, Options] = {}
    for id in TopologicalSorter({step.id: step.needs for step in steps.values()}).static_order():
        index, step = by_id[id]
        options = possible[id] = _after([possible[need] for need in step.needs])
        if not isinstance(rule := step.when, Rule):
            continue
        earlier = ancestors(step, steps.values())
        items = [item for need in earlier for item in by_id[need][1].checklist if item.id == rule.item]
        if trouble := _trouble(rule, items, options):
            yield Fault(trouble[0], f"steps[{index}].when", f'Step "{id}" {trouble[1]}.')


def _after(paths: list[Options]) -> Options:
    """A step runs after any one of its needs, so an option is possible if it is on any path."""
    narrowed = set.intersection(*map(set, paths)) if paths else set()
    return {item: frozenset().union(*(path[item] for path in paths)) for item in narrowed}


def _trouble(rule: Rule, items: list[Item], options: Options) -> tuple[str, str] | None:
    if not items:
        return "uncollected_value", f'has a rule on "{rule.item}", which no step that it needs collects'
    if not all(map(rule.fits, items)):
        return (
            "wrong_type",
            f'compares "{rule.item}" as a {" and ".join(sorted(rule.needs_type))}, which it is not',
        )
    for low, high in ((rule.above, rule.below), (rule.older_than_days, rule.within_days)):
        if low is not None and high is not None and low >= high:
            return "unreachable", "can never be reached: no value lies within its bounds"
    if all(item.options for item in items):
        offered = frozenset(option.casefold() for item in items for option in item.options)
        for value in (*rule.equals, *rule.not_equals):
            if value.casefold() not in offered:
                return "unreachable", f'has a rule on "{value}", which is not an option of "{rule.item}"'
        # Where the item is collected twice, what an earlier rule saw says nothing of its later value.
        left = options.get(rule.item, offered) if len(items) == 1 else offered
        options[rule.item] = frozenset(filter(rule.admits, left))
        if not options[rule.item]:
            return "unreachable", f'can never be reached: no value of "{rule.item}" leads to it'
    return None
