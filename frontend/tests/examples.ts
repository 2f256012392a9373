// Messages and plan views for tests to vary.
import type { Message, PlanView, StepView } from "../src/client";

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
    turn: 1,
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
