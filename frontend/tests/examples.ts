// Messages, plan views and cards for tests to vary.
import type { Card, Field, ItemView, Message, PlanView, StepView } from "../src/client";

export function asked(seq: number, turn: number, text: string, client_id: string | null = null): Message {
  return { seq, turn, role: "user", text, client_id };
}

export function replied(seq: number, turn: number, text: string): Message {
  return { seq, turn, role: "assistant", text, client_id: null };
}

export function step(change: Partial<StepView>): StepView {
  return {
    id: "a",
    title: "Find",
    member: "lookup",
    needs: [],
    status: "pending",
    note: null,
    checklist: [],
    ...change,
  };
}

export function plan(change: Partial<PlanView> = {}): PlanView {
  return {
    id: "p1",
    version: 1,
    kind: "team",
    turn: 1,
    replying: null,
    title: "Suppliers",
    parent: null,
    revision: 1,
    stage: "running",
    badge: "Running",
    stalled: false,
    notice: null,
    banner: "Step 1 of 1: Find",
    progress: { done: 0, failed: 0, skipped: 0, total: 1 },
    steps: [step({ status: "running" })],
    actions: ["cancel"],
    ...change,
  };
}

export function item(change: Partial<ItemView>): ItemView {
  const unticked = { done: false, skipped: false, value: null, shown: null, evidence: null, source: null };
  return { id: "name", label: "Name", ...unticked, ...change };
}

export function guided(change: Partial<PlanView> = {}, checklist: ItemView[] = []): PlanView {
  const steps = [step({ title: "About you", member: null, status: "running", checklist })];
  return plan({ kind: "guided", turn: 0, title: "Formation", steps, ...change });
}

export function field(change: Partial<Field> = {}): Field {
  return { id: "name", label: "Name", type: "text", options: [], optional: false, ...change };
}

export function card(change: Partial<Card> = {}): Card {
  return {
    id: "k1",
    kind: "form",
    title: "About you",
    plan: "p1",
    step: "a",
    fields: [field()],
    actions: [],
    ...change,
  };
}
