// Joins what a plan says of each step with what the step's cell is doing.
import type { CellView, Node, PlanView, StepView } from "../../client";

export interface Step extends StepView {
  number: number;
  node?: Node;
}

export function stepsOf(plan: PlanView, cells: CellView[]): Step[] {
  const running = cells.filter(
    (cell) => cell.plan === plan.id && ["running", "repairing"].includes(cell.status),
  );
  return plan.steps.map((step, index) => ({
    ...step,
    ...(step.status !== "running" &&
      // The cell of a stalled plan was left running by a worker that is gone.
      !plan.stalled &&
      running.some((cell) => cell.step === step.id) && { status: "running", note: null }),
    number: index + 1,
    node: plan.document?.nodes[step.id],
  }));
}
