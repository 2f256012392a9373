// The plan panel shows the view that it is given.
import { render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { SteerablePlan } from "../src/chat/SteerablePlan";
import type { PlanView } from "../src/client";
import { plan, step } from "./examples";

function show(change: Partial<PlanView>) {
  render(<SteerablePlan plan={plan(change)} onAct={vi.fn()} />);
  return screen.getByRole("progressbar");
}

test("a running plan shows its badge, banner, progress and steps", () => {
  const bar = show({
    banner: "Step 2 of 3: Compare",
    progress: { done: 0, failed: 1, skipped: 0, total: 3 },
    steps: [
      step({ status: "failed", note: "No answer." }),
      step({ id: "b", title: "Compare", status: "running" }),
      step({ id: "c", title: "Write", member: "writer", needs: ["b"] }),
    ],
  });
  expect(screen.getByTestId("badge").textContent).toBe("Running");
  expect(screen.getByRole("status").textContent).toBe("Step 2 of 3: Compare");
  expect([bar.getAttribute("aria-valuenow"), bar.getAttribute("aria-valuemax")]).toEqual(["1", "3"]);
  expect(screen.getAllByTestId("step").map((item) => [item.dataset.status, item.textContent])).toEqual([
    ["failed", "Failed: FindlookupNo answer."],
    ["running", "Running: Comparelookup"],
    ["pending", "Pending: WritewriterRuns after: Compare"],
  ]);
});

const NO_STEPS = { steps: [], progress: { done: 0, failed: 0, skipped: 0, total: 0 } };

test("while drafting, the bar has no value", () => {
  expect(show({ ...NO_STEPS, stage: "drafting" }).getAttribute("aria-valuenow")).toBeNull();
  expect(screen.queryByRole("list")).toBeNull();
});

test("a plan that got no valid draft says why, stops moving and cannot be cancelled", () => {
  const bar = show({ ...NO_STEPS, stage: "failed", notice: "Split the request.", actions: [] });
  expect(bar.dataset.indeterminate).toBe("false");
  expect(screen.getByRole("region").textContent).toContain("Split the request.");
  expect(screen.queryByRole("button")).toBeNull();
});

test("a plan that is drafted again keeps its steps in sight", () => {
  const bar = show({ stage: "drafting", steps: [step({ status: "done" })] });
  expect([bar.dataset.indeterminate, screen.getByTestId("step").textContent]).toEqual([
    "true",
    "Done: Findlookup",
  ]);
});
