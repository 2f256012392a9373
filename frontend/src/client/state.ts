// Everything that a chat shows.
import type { Agent, Problem } from "./api.js";
import type { Outgoing } from "./outbox.js";
import type { Transcript } from "./transcript.js";

export type AgentState =
  | { status: "loading" | "unreachable" }
  | { status: "ready"; agent: Agent }
  | { status: "refused"; problem: Problem };

/** `idle` means that there is no conversation yet. */
export type Connection = "idle" | "connecting" | "live" | "reconnecting";

export type Notice =
  { kind: "expired" | "stop_failed" | "verdict_failed" } | { kind: "server"; detail: string };

export interface ChatState {
  agent: AgentState;
  connection: Connection;
  /** A remembered conversation has not been heard from yet. */
  resuming: boolean;
  transcript: Transcript;
  outbox: Outgoing[];
  notice: Notice | null;
}
