// Reads plans in review: which one a message replies to, and what reviewers have noted.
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

/** How many steps have a reviewer's note, which only a revision applies. */
export function countNotes({ document }: PlanView): number {
  return Object.values(document?.nodes ?? {}).filter(({ note }) => note !== null).length;
}
