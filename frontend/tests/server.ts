// A scripted server behind `fetch` and `WebSocket`, with the clock in the test's hands.
import { onTestFinished, vi } from "vitest";
import {
  browserMemory,
  type Card,
  ChatClient,
  type Message,
  type PlanView,
  type ServerFrame,
} from "../src/client";

type Reply = Response | Error | Promise<Response>;

export const AGENT = {
  slug: "research",
  title: "Research",
  description: "Finds suppliers.",
  starters: ["Find tea"],
};

export function problem(status: number, detail: string): Response {
  return Response.json({ status, code: "refused", title: "Refused", detail }, { status });
}

export async function elapse(ms = 0): Promise<void> {
  await vi.advanceTimersByTimeAsync(ms);
}

class Socket extends EventTarget {
  sent: unknown[] = [];
  closed = false;

  constructor(readonly url: string) {
    super();
  }

  send(data: string) {
    this.sent.push(JSON.parse(data));
  }

  close() {
    this.closed = true;
  }

  accept(messages: Message[] = [], plans: PlanView[] = [], cards: Card[] = []) {
    this.dispatchEvent(new Event("open"));
    this.push({ type: "snapshot", messages, plans, cards });
  }

  push(frame: ServerFrame | { type: "unheard_of" }) {
    this.dispatchEvent(new MessageEvent("message", { data: JSON.stringify(frame) }));
  }

  drop(code = 1006) {
    this.dispatchEvent(new CloseEvent("close", { code }));
  }
}

export class Server {
  readonly sockets: Socket[] = [];
  readonly #calls: { path: string; method?: string; bearer: string | null; body: Record<string, string> }[] =
    [];
  /** The standing answers to paths with these endings. */
  readonly answers = new Map<string, object>();
  readonly #scripts = new Map<string, Reply[]>();

  constructor() {
    vi.useFakeTimers();
    vi.stubGlobal("fetch", (url: string, init: RequestInit) => this.#answer(url, init));
    const { sockets } = this;
    vi.stubGlobal(
      "WebSocket",
      class extends Socket {
        constructor(url: string) {
          super(url);
          sockets.push(this);
        }
      },
    );
  }

  get socket(): Socket {
    const newest = this.sockets.at(-1);
    if (!newest) throw new Error("The client has opened no socket.");
    return newest;
  }

  /** The next calls to a path with this ending get these replies; later ones succeed. */
  script(ending: string, ...replies: Reply[]): void {
    this.#scripts.set(ending, replies);
  }

  calls(ending: string) {
    return this.#calls.filter(({ path }) => path.endsWith(ending));
  }

  client({ remembered = false } = {}): ChatClient {
    const memory = browserMemory("pk", "research");
    if (remembered) memory.keep({ id: "old", token: "old-token" });
    const client = new ChatClient({ origin: "https://chat.test", key: "pk", agent: "research", memory });
    onTestFinished(() => client.close());
    return client;
  }

  async #answer(url: string, { method, headers, body }: RequestInit): Promise<Response> {
    const { pathname: path, searchParams } = new URL(url);
    const bearer = new Headers(headers).get("Authorization");
    const sent =
      body instanceof File
        ? { name: searchParams.get("name"), file: body }
        : JSON.parse(String(body ?? "{}"));
    this.#calls.push({ path, method, bearer, body: sent });
    const reply = [...this.#scripts].find(([ending]) => path.endsWith(ending))?.[1].shift();
    if (reply instanceof Error) throw reply;
    if (!reply && path.endsWith("/token") && !this.#renews(path)) return problem(401, "Expired.");
    return reply ?? Response.json(this.#success(path));
  }

  #renews(path: string): boolean {
    return [...this.answers.keys()].some((ending) => path.endsWith(ending));
  }

  #success(path: string): object {
    const standing = [...this.answers].find(([ending]) => path.endsWith(ending));
    if (standing) return standing[1];
    const count = this.calls(path).length;
    if (path.includes("/agents/")) return AGENT;
    if (path.endsWith("/conversations")) return { id: `c${count}`, token: `t${count}` };
    if (path.endsWith("/files")) return { id: `f${count}` };
    return path.endsWith("/messages") ? { seq: count, turn: count } : {};
  }
}
