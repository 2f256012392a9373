// Groups a conversation by turn, since queued messages arrive ahead of the replies that they follow.
import { awaitsApproval } from "./approvals.js";
import type { PlanView } from "./generated.js";
import { isOpen } from "./guided.js";
import type { Delivery, Outgoing } from "./outbox.js";
import type { Transcript } from "./transcript.js";

export interface Turn {
  /** The message's client id where it has one, so it stays the same once the server confirms it. */
  key: string;
  phase: "unsent" | "waiting" | "working" | "answered";
  /** The turn is working, but nothing in it moves until someone answers an approval. */
  held: boolean;
  request: string | null;
  delivery: Delivery | null;
  /** Those that started here, except guided ones still open, which belong to no single turn. */
  plans: PlanView[];
  streamed: string;
  reply: string | null;
}

export function groupByTurn({ messages, plans, cards, streams }: Transcript, outbox: Outgoing[]): Turn[] {
  const numbered = new Map<number, Turn>();
  const unsent: Turn[] = [];

  function at(number: number): Turn {
    const turn = numbered.get(number) ?? blank(`turn ${number}`);
    numbered.set(number, turn);
    return turn;
  }

  for (const { clientId, text, delivery } of outbox) {
    const written = { key: clientId, request: text };
    if (delivery.status === "accepted") Object.assign(at(delivery.turn), written);
    else unsent.push({ ...blank(clientId), ...written, delivery, phase: "unsent" });
  }
  for (const { turn, role, text, client_id } of messages) {
    if (role === "user") Object.assign(at(turn), { request: text }, client_id && { key: client_id });
    else Object.assign(at(turn), { reply: text, phase: "answered" });
  }
  for (const [turn, { text }] of Object.entries(streams)) at(Number(turn)).streamed = text;
  for (const { kind, turn, replying } of plans) {
    // Any chat of the project may take a notebook plan over, so its reply may be due in another one.
    if (kind === "notebook") continue;
    if (kind === "team") at(turn);
    if (replying !== null) at(replying);
  }
  for (const plan of plans) {
    if (plan.kind === "guided" && isOpen(plan)) continue;
    // A guided plan may have started on a turn that nobody spoke in, and no reply is due there.
    if (!numbered.has(plan.turn)) at(plan.turn).phase = "answered";
    at(plan.turn).plans.push(plan);
  }

  const ordered = [...numbered].sort(([a], [b]) => a - b);
  const current = ordered.find(([, { phase }]) => phase === "waiting");
  if (current) {
    const [number, turn] = current;
    turn.phase = "working";
    turn.held = awaitsApproval(number, plans, cards);
  }
  return [...ordered.map(([, turn]) => turn), ...unsent];
}

function blank(key: string): Turn {
  return {
    key,
    phase: "waiting",
    held: false,
    request: null,
    delivery: null,
    plans: [],
    streamed: "",
    reply: null,
  };
}
