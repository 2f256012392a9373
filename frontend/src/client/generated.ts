// The server's shapes. Do not edit: `planloom schema | npm run types` writes this file.

export type ServerFrame =
  SnapshotFrame | MessageFrame | DeltaFrame | PlanFrame | CardsFrame | NotebookFrame | ErrorFrame;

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
  kind: "team" | "guided" | "notebook";
  turn: number;
  replying: number | null;
  title: string;
  parent: string | null;
  revision: number;
  stage: "drafting" | "review" | "building" | "built" | "running" | "complete" | "cancelled" | "failed";
  badge: string;
  stalled: boolean;
  notice: string | null;
  banner: string;
  progress: Progress;
  steps: StepView[];
  actions: (("execute" | "build_only" | "revise" | "discard") | ("resume" | "cancel"))[];
  document?: Document;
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
/**
 * What a notebook plan shows besides its steps.
 */
export interface Document {
  conversation: string;
  summary: string;
  datasets: Reference[];
  papers: Reference[];
  nodes: {
    [k: string]: Node;
  };
  removed: string[];
  holder: string | null;
}
export interface Reference {
  id: string;
  source: "project" | "huggingface" | "arxiv";
  title: string;
  url: string | null;
  description: string;
}
export interface Node {
  description: string;
  sketch: string;
  note: string | null;
  change: ("added" | "changed") | null;
}
export interface Card {
  id: string;
  kind: "offer" | "form" | "approval";
  title: string;
  plan: string | null;
  step: string | null;
  fields: Field[];
  actions: ("back" | "leave")[];
  audience?: "user" | "staff";
  payload?: {
    [k: string]: unknown;
  } | null;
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
export interface NotebookFrame {
  type: "notebook";
  notebook: NotebookView;
}
export interface NotebookView {
  id: string;
  version: number;
  name: string;
  kernel: "off" | "idle" | "busy";
  activity: Activity | null;
  cells: CellView[];
  runs: number;
  open_plans: string[];
}
export interface Activity {
  by: string;
  plan: string | null;
  doing: "building" | "running";
}
export interface CellView {
  id: string;
  type: "code" | "markdown" | "raw";
  source: string;
  edits: number;
  author: "agent" | "person";
  plan: string | null;
  step: string | null;
  status: "idle" | "queued" | "running" | "repairing" | "done" | "failed" | "skipped";
  note: string | null;
  run: string | null;
  count: number | null;
  diff: string | null;
}
export interface ErrorFrame {
  type: "error";
  code: string;
  detail: string;
  client_id: string | null;
}
