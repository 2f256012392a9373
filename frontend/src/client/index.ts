// The client's public surface. Nothing in this folder depends on a UI framework.
export {
  type Agent,
  type Answer,
  type CardAnswer,
  type Credentials,
  FILE_LIMIT_MB,
  type PlanAction,
  type Problem,
  TEXT_LIMIT,
} from "./api.js";
export { ask, RefusedError } from "./ask.js";
export type { Outcome, Refusal } from "./cards.js";
export { ChatClient, type ChatOptions } from "./client.js";
export type { Entrance, GetToken } from "./entrance.js";
export type * from "./generated.js";
export { planInFront } from "./guided.js";
export { browserMemory, type Memory } from "./memory.js";
export type { Delivery, Outgoing } from "./outbox.js";
export type * from "./state.js";
export type { Transcript } from "./transcript.js";
export { groupByTurn, type Turn } from "./turns.js";
