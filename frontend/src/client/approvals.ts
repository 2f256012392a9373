// Tells whether the working turn has nothing left to do but wait for approvals.
import type { Card, PlanView } from "./generated.js";

export function awaitsApproval(turn: number, plans: PlanView[], cards: Card[]): boolean {
  return cards.some((card) => {
    if (card.kind !== "approval") return false;
    const plan = plans.find(({ id }) => id === card.plan);
    // Without a view of the plan, the card is all that is known of the turn's work.
    if (!plan) return true;
    const busy = plan.stage === "drafting" || plan.steps.some(({ status }) => status === "running");
    return (plan.replying ?? plan.turn) === turn && !busy;
  });
}
