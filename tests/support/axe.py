"""Checks a page's accessibility with axe."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"

AT_REST = """() => Promise.allSettled(
  [document, ...[...document.querySelectorAll("*")].map((each) => each.shadowRoot).filter(Boolean)]
    .flatMap((root) => root.getAnimations())
    .filter((each) => each.effect.getComputedTiming().endTime < Infinity)
    .map((each) => each.finished),
).then(() => null)"""


def come_to_rest(page):
    """Halfway through a transition, a colour lacks contrast and a box is not yet in its place."""
    page.evaluate(AT_REST)


def serious_findings(page):
    come_to_rest(page)
    page.evaluate(f"{AXE.read_text()};0")
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    return [
        f"{page.url} {each['id']}: {node['html'][:200]} {node['failureSummary']}"
        for each in violations
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]
