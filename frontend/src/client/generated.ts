// The server's shapes. Do not edit: `planloom schema | npm run types` writes this file.

export type ServerFrame = SnapshotFrame | MessageFrame | DeltaFrame | PlanFrame | CardsFrame | ErrorFrame;

export interface SnapshotFrame {
  messages: Message[];
  plans: PlanView[];
  cards: Card[];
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
  kind: "team" | "guided";
  turn: number;
  replying: number | null;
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
  member: string | null;
  needs: string[];
  status: "pending" | "running" | "waiting" | "done" | "failed" | "skipped";
  note: string | null;
  checklist: ItemView[];
}
export interface ItemView {
  id: string;
  label: string;
  done: boolean;
  skipped: boolean;
  value: string | number | null;
  shown: string | null;
  evidence: string | null;
  source: ("message" | "form" | "file" | "member" | "context") | null;
}
export interface Card {
  id: string;
  kind: "offer" | "form";
  title: string;
  plan: string | null;
  step: string | null;
  fields: Field[];
  actions: ("back" | "leave")[];
}
export interface Field {
  id: string;
  label: string;
  type: "text" | "date" | "number" | "email" | "choice" | "file";
  options: string[];
  optional: boolean;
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
export interface CardsFrame {
  type: "cards";
  cards: Card[];
}
export interface ErrorFrame {
  type: "error";
  code: string;
  detail: string;
  client_id: string | null;
}
