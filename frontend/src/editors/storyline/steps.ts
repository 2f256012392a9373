// Changes to a storyline's steps that reach beyond one field.
import type { AgentStep, GuidedStep, Item } from "../generated";

export type Step = GuidedStep | AgentStep;

const GUIDED = { kind: "guided", done_when: "", expandable: false } as const;

function freeId(stem: string, taken: string[]): string {
  let number = taken.length + 1;
  while (taken.includes(`${stem}${number}`)) number++;
  return `${stem}${number}`;
}

/** The new step follows the last, since most procedures are a chain. */
export function withNewStep(steps: Step[]): Step[] {
  const ids = steps.map(({ id }) => id);
  const step = {
    id: freeId("step", ids),
    title: "",
    instructions: "",
    needs: ids.slice(-1),
    when: null,
    checklist: [],
  };
  return [...steps, { ...step, ...GUIDED }];
}

/** Whatever needed it now needs what it needed. */
export function withoutStep(steps: Step[], index: number): Step[] {
  const { id, needs } = steps[index] as Step;
  return replaced(steps.toSpliced(index, 1), id, needs);
}

/** What needs the step follows it to its new id, which no other step may have. */
export function withId(steps: Step[], index: number, id: string): Step[] {
  const step = steps[index] as Step;
  return replaced(steps.with(index, { ...step, id }), step.id, [id]);
}

export function withMember(step: Step, member: string | null): Step {
  const { id, title, instructions, needs, when, checklist } = step;
  const shared = { id, title, instructions, needs, when, checklist };
  return member === null
    ? { ...shared, ...GUIDED }
    : { ...shared, kind: "agent", member, until: step.kind === "agent" ? step.until : null };
}

export function newItem(steps: Step[]): Item {
  const ids = steps.flatMap(({ checklist }) => checklist.map(({ id }) => id));
  return { id: freeId("item", ids), label: "", type: "text", options: [], optional: false };
}

function replaced(steps: Step[], id: string, by: string[]): Step[] {
  return steps.map((step) => ({
    ...step,
    needs: [...new Set(step.needs.flatMap((need) => (need === id ? by : need)))],
  }));
}
