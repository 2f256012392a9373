// The REST calls. Each answers with a value or a problem, and none throws.
import type { Card, PlanView } from "./generated.js";

export const TEXT_LIMIT = 16_000;
export const FILE_LIMIT_MB = 10;
const TIMEOUT_MS = 20_000;
const TRANSFER_TIMEOUT_MS = 300_000;

export interface Agent {
  slug: string;
  title: string;
  description: string;
  starters: string[];
}

export interface Credentials {
  id: string;
  token: string;
}

export interface Receipt {
  seq: number;
  turn: number;
}

/** How a message stands to a project's plans. */
export interface Intent {
  plan?: boolean;
  reviewing?: { plan: string; revision: number };
}

export type PlanAction = PlanView["actions"][number];

export interface Manner {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** The answer is a file, not JSON. */
  download?: boolean;
}

export type CardAnswer<Value = string> =
  { accept: boolean } | { values: Record<string, Value> } | { action: Card["actions"][number] };

/** `status` is 0 when no usable answer came. `code` and `detail` are there if Planloom itself answered. */
export interface Problem {
  status: number;
  code?: string;
  detail?: string;
  faults?: { code: string; place: string; detail: string }[];
}

export type Answer<T> = { value: T; problem?: undefined } | { problem: Problem };

export function isTransient({ status }: Problem): boolean {
  return status === 0 || status >= 500;
}

/** For what nobody is waiting to see refused, so that a rate limit is only one more reason to wait. */
export function isFinal(problem: Problem): boolean {
  return !isTransient(problem) && problem.status !== 429;
}

export class Api {
  readonly #origin: string;

  constructor(origin: string) {
    this.#origin = origin.replace(/\/+$/, "");
  }

  agent(key: string, slug: string) {
    return this.call<Agent>(key, `/agents/${encodeURIComponent(slug)}`);
  }

  startConversation(key: string, body: { agent: string; locale?: string }) {
    return this.call<Credentials>(key, "/conversations", body);
  }

  renewToken(bearer: string, id: string) {
    return this.call<Credentials>(bearer, `/conversations/${id}/token`, {});
  }

  sendMessage({ id, token }: Credentials, body: { text: string; client_id: string } & Intent) {
    return this.call<Receipt>(token, `/conversations/${id}/messages`, body);
  }

  answerCard({ id, token }: Credentials, card: string, body: CardAnswer) {
    return this.call<object>(token, `/conversations/${id}/cards/${encodeURIComponent(card)}`, body);
  }

  upload({ id, token }: Credentials, file: File) {
    return this.call<{ id: string }>(
      token,
      `/conversations/${id}/files?name=${encodeURIComponent(file.name)}`,
      file,
    );
  }

  cancelTurn({ id, token }: Credentials) {
    return this.call<object>(token, `/conversations/${id}/cancel`, {});
  }

  actOnPlan(token: string, { id, revision }: PlanView, action: PlanAction, text?: string) {
    return action === "resume" || action === "cancel"
      ? this.call<PlanView>(token, `/plans/${id}/${action}`, {})
      : this.call<PlanView>(token, `/plans/${id}/verdict`, { verdict: action, revision, text });
  }

  socketUrl(id: string): string {
    return `${this.#origin.replace(/^http/, "ws")}/ws/v1/conversations/${id}`;
  }

  async call<T>(bearer: string, path: string, body?: object, manner: Manner = {}): Promise<Answer<T>> {
    // fetch throws on such a header just as it does on an outage, which would be retried for ever.
    if (!/^[!-~]+$/.test(bearer)) return { problem: { status: 401 } };
    const { method = body ? "POST" : "GET", download } = manner;
    const raw = body instanceof File;
    const type = raw ? "application/octet-stream" : "application/json";
    try {
      const response = await fetch(`${this.#origin}/api/v1${path}`, {
        method,
        headers: { Authorization: `Bearer ${bearer}`, ...(body && { "Content-Type": type }) },
        body: raw ? body : body && JSON.stringify(body),
        signal: AbortSignal.timeout(raw || download ? TRANSFER_TIMEOUT_MS : TIMEOUT_MS),
      });
      if (response.status === 204) return { value: {} as T };
      if (response.ok) return { value: await (download ? response.blob() : response.json()) };
      return { problem: { ...(await response.json().catch(() => null)), status: response.status } };
    } catch {
      return { problem: { status: 0 } };
    }
  }
}
