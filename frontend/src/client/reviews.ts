// Finds the plan in review that a message is a reply to.
import type { Intent } from "./api.js";
import type { PlanView } from "./generated.js";

/** A project's chats see each other's plans. Naming a colleague's makes any request a revision of it. */
export function isOwn({ document }: PlanView, conversation?: string): boolean {
  return !document || document.conversation === conversation;
}

/** The last of these that is in review, at the revision that was seen. */
export function reviewing(plans: PlanView[]): Intent["reviewing"] {
  const seen = plans.findLast(({ stage }) => stage === "review");
  return seen && { plan: seen.id, revision: seen.revision };
}
