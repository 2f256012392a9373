// The client's public surface. Nothing in this folder depends on a UI framework.
export { type Agent, type CardAnswer, FILE_LIMIT_MB, type PlanAction, type Problem, TEXT_LIMIT } from "./api";
export type { Outcome, Refusal } from "./cards";
export { ChatClient, type ChatOptions, type Entrance } from "./client";
export type * from "./generated";
export { planInFront } from "./guided";
export { browserMemory, type Memory } from "./memory";
export type { Delivery } from "./outbox";
export type * from "./state";
export { groupByTurn, type Turn } from "./turns";
