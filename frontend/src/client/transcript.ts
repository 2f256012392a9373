// What the server has said about a conversation, folded from frames that may repeat.
import type { Card, DeltaFrame, Message, PlanView, ServerFrame } from "./generated.js";

export interface Transcript {
  messages: Message[];
  plans: PlanView[];
  cards: Card[];
  /** Replies being written, by turn. */
  streams: Record<number, { text: string; next: number }>;
}

export const EMPTY_TRANSCRIPT: Transcript = { messages: [], plans: [], cards: [], streams: {} };

export function lastSeq({ messages }: Transcript): number {
  return messages.at(-1)?.seq ?? 0;
}

export function applyFrame(transcript: Transcript, frame: ServerFrame): Transcript {
  switch (frame.type) {
    case "snapshot":
      return frame.plans.reduce<Transcript>(
        withPlan,
        frame.messages.reduce(withMessage, { ...transcript, cards: frame.cards }),
      );
    case "cards":
      return { ...transcript, cards: frame.cards };
    case "message":
      return withMessage(transcript, frame.message);
    case "plan":
      return withPlan(transcript, frame.plan);
    case "delta":
      return withDelta(transcript, frame);
    default:
      return transcript;
  }
}

function withMessage(transcript: Transcript, message: Message): Transcript {
  if (message.seq <= lastSeq(transcript)) return transcript;
  const streams = { ...transcript.streams };
  if (message.role === "assistant") delete streams[message.turn];
  return { ...transcript, streams, messages: [...transcript.messages, message] };
}

export function withPlan<Holder extends { plans: PlanView[] }>(holder: Holder, plan: PlanView): Holder {
  const { plans } = holder;
  const known = plans.find(({ id }) => id === plan.id);
  if (!known) return { ...holder, plans: [...plans, plan] };
  if (plan.version <= known.version) return holder;
  return { ...holder, plans: plans.map((other) => (other === known ? plan : other)) };
}

function withDelta(transcript: Transcript, { turn, index, text }: DeltaFrame): Transcript {
  const stream = index === 0 ? { text: "", next: 0 } : transcript.streams[turn];
  const replied = transcript.messages.some((each) => each.turn === turn && each.role === "assistant");
  if (replied || stream?.next !== index) return transcript;
  const streams = { ...transcript.streams, [turn]: { text: stream.text + text, next: index + 1 } };
  return { ...transcript, streams };
}
