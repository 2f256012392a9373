// The server's shapes. Do not edit: `planloom schema | npm run types` writes this file.

export type ServerFrame = SnapshotFrame | MessageFrame | DeltaFrame | PlanFrame | ErrorFrame;

export interface SnapshotFrame {
  messages: Message[];
  plans: PlanView[];
  cards: {
    [k: string]: unknown;
  }[];
  type: "snapshot";
}
export interface Message {
  seq: number;
  turn: number;
  role: "user" | "assistant";
  text: string;
  client_id: string | null;
}
export interface PlanView {
  id: string;
  version: number;
  turn: number;
  title: string;
  parent: string | null;
  revision: number;
  stage: "drafting" | "running" | "complete" | "cancelled" | "failed";
  badge: string;
  stalled: boolean;
  notice: string | null;
  banner: string;
  progress: Progress;
  steps: StepView[];
  actions: "cancel"[];
}
export interface Progress {
  done: number;
  failed: number;
  skipped: number;
  total: number;
}
export interface StepView {
  id: string;
  title: string;
  member: string;
  needs: string[];
  status: "pending" | "running" | "done" | "failed" | "skipped";
  note: string | null;
  checklist: {
    [k: string]: unknown;
  }[];
}
export interface MessageFrame {
  type: "message";
  message: Message;
}
/**
 * A piece of a reply being written. Pieces count from 0, and a new 0 starts the reply over.
 */
export interface DeltaFrame {
  type: "delta";
  turn: number;
  index: number;
  text: string;
}
export interface PlanFrame {
  type: "plan";
  plan: PlanView;
}
export interface ErrorFrame {
  type: "error";
  code: string;
  detail: string;
  client_id: string | null;
}
