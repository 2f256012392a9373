// Finds the guided plan that the person is being taken through.
import type { PlanView } from "./generated.js";

export function isOpen({ stage }: PlanView): boolean {
  return stage === "drafting" || stage === "running";
}

/** The innermost open guided plan, with the one that is paused for it. */
export function planInFront(plans: PlanView[]): { plan: PlanView; parent?: PlanView } | null {
  const open = plans.filter((plan) => plan.kind === "guided" && isOpen(plan));
  const plan = open.findLast(({ id }) => !open.some(({ parent }) => parent === id));
  return plan ? { plan, parent: open.find(({ id }) => id === plan.parent) } : null;
}
