// A chat with one agent: starts or resumes its conversation and keeps the store true to the server.
import {
  type Agent,
  type Answer,
  Api,
  type CardAnswer,
  type Credentials,
  isTransient,
  type PlanAction,
  type Problem,
  type Receipt,
} from "./api";
import { backOff } from "./backoff";
import { CardSender, type Outcome } from "./cards";
import type { PlanView, ServerFrame } from "./generated";
import type { Memory } from "./memory";
import { Outbox, type Outgoing } from "./outbox";
import { receive } from "./receive";
import { follow } from "./socket";
import type { ChatState } from "./state";
import { Store } from "./store";
import { EMPTY_TRANSCRIPT, lastSeq } from "./transcript";

/** How a chat learns about its agent, and gets a conversation with it. */
export interface Entrance {
  agent(): Promise<Answer<Agent>>;
  start(): Promise<Answer<Credentials>>;
}

interface PublicKey {
  key: string;
  agent: string;
  locale?: string;
}

export type ChatOptions = { origin: string; memory?: Memory } & (PublicKey | { entrance: Entrance });

function entranceBy(api: Api, { key, agent, locale }: PublicKey): Entrance {
  return { agent: () => api.agent(key, agent), start: () => api.startConversation(key, { agent, locale }) };
}

/** Aborting `life` keeps late answers from reaching the conversation that replaces this one. */
interface Conversation {
  credentials: Credentials | null;
  starting?: Promise<Answer<Credentials>>;
  outbox: Outbox;
  cards?: CardSender;
  life: AbortController;
}

const BLANK = { connection: "idle", resuming: false, transcript: EMPTY_TRANSCRIPT, notice: null } as const;

export class ChatClient {
  readonly store = new Store<ChatState>({ ...BLANK, outbox: [], agent: { status: "loading" } });
  readonly #options: ChatOptions;
  readonly #api: Api;
  readonly #entrance: Entrance;
  readonly #life = new AbortController();
  #conversation = this.#blankConversation([]);

  constructor(options: ChatOptions) {
    this.#options = options;
    this.#api = new Api(options.origin);
    this.#entrance = "entrance" in options ? options.entrance : entranceBy(this.#api, options);
    void this.#loadAgent();
    const remembered = options.memory?.recall();
    if (remembered) {
      this.store.update({ resuming: true });
      this.#join(remembered);
    }
  }

  /** The first message starts the conversation anyway. This is for an agent that speaks first. */
  async start(): Promise<void> {
    const detail = (await this.#started()).problem?.detail;
    if (detail) this.store.update({ notice: { kind: "server", detail } });
  }

  send(text: string): void {
    this.dismissNotice();
    const seen = this.store.get().transcript.plans.findLast(({ stage }) => stage === "review");
    this.#conversation.outbox.add(text, seen && { reviewing: { plan: seen.id, revision: seen.revision } });
  }

  /** Sends a refused message again, after any that are waiting. */
  retry(clientId: string): void {
    this.#conversation.outbox.retry(clientId);
  }

  /** Takes a refused message back. */
  withdraw(clientId: string): void {
    this.#conversation.outbox.remove(clientId);
  }

  async answerCard(id: string, answer: CardAnswer<string | File>): Promise<Outcome> {
    return (await this.#conversation.cards?.send(id, answer)) ?? { status: "closed" };
  }

  async cancelTurn(): Promise<void> {
    const { credentials, life } = this.#conversation;
    if (!credentials) return;
    const { problem } = await this.#api.cancelTurn(credentials);
    if (problem && !life.signal.aborted) this.#cancelFailed(problem);
  }

  /** Resolves to whether the server took the action. A refusal becomes the notice. */
  async actOnPlan(plan: PlanView, action: PlanAction, text?: string): Promise<boolean> {
    const { credentials, life } = this.#conversation;
    if (!credentials) return false;
    this.dismissNotice();
    const answer = await this.#api.actOnPlan(credentials.token, plan, action, text);
    if (life.signal.aborted) return false;
    if (!answer.problem) this.#receive({ type: "plan", plan: answer.value });
    else if (action === "cancel") this.#cancelFailed(answer.problem);
    else this.#verdictFailed(answer.problem);
    return !answer.problem;
  }

  newConversation(): void {
    this.#startOver([]);
  }

  dismissNotice(): void {
    this.store.update({ notice: null });
  }

  close(): void {
    this.#life.abort();
    this.#conversation.life.abort();
  }

  async #loadAgent(): Promise<void> {
    const { signal } = this.#life;
    for (let failures = 0; !signal.aborted; failures++) {
      const answer = await this.#entrance.agent();
      if (!answer.problem) return this.store.update({ agent: { status: "ready", agent: answer.value } });
      const { problem } = answer;
      if (!isTransient(problem) && problem.status !== 429) {
        return this.store.update({ agent: { status: "refused", problem } });
      }
      this.store.update({ agent: { status: "unreachable" } });
      await backOff(failures, signal);
    }
  }

  #blankConversation(unsent: Outgoing[]): Conversation {
    const life = new AbortController();
    const courier = {
      signal: life.signal,
      deliver: (message: Outgoing) => this.#deliver(message),
      onChange: (outbox: Outgoing[]) => this.store.update({ outbox }),
    };
    return { credentials: null, life, outbox: new Outbox(courier, unsent) };
  }

  async #deliver({ text, clientId, intent }: Outgoing): Promise<Answer<Receipt>> {
    const { signal } = this.#conversation.life;
    const started = await this.#started();
    if (started.problem) return started;
    const answer = await this.#api.sendMessage(started.value, { text, client_id: clientId, ...intent });
    // Without a code the answer came from a proxy, which knows nothing about this conversation.
    if (answer.problem?.code && [401, 404].includes(answer.problem.status) && !signal.aborted) this.#expire();
    return answer;
  }

  async #started(): Promise<Answer<Credentials>> {
    const conversation = this.#conversation;
    if (conversation.credentials) return { value: conversation.credentials };
    conversation.starting ??= this.#entrance.start();
    const started = await conversation.starting;
    conversation.starting = undefined;
    if (conversation.life.signal.aborted) return { problem: { status: 0 } };
    if (!started.problem && !conversation.credentials) {
      this.#options.memory?.keep(started.value);
      this.#join(started.value);
    }
    return started;
  }

  #join(credentials: Credentials): void {
    this.#conversation.credentials = credentials;
    this.#conversation.cards = new CardSender(this.#api, credentials);
    this.store.update({ connection: "connecting" });
    void follow({
      url: this.#api.socketUrl(credentials),
      token: credentials.token,
      signal: this.#conversation.life.signal,
      after: () => lastSeq(this.store.get().transcript),
      onFrame: (frame) => this.#receive(frame),
      onDropped: () => this.store.update({ connection: "reconnecting" }),
      onRefused: () => this.#expire(),
    });
  }

  #receive(frame: ServerFrame): void {
    receive(frame, this.store, this.#conversation.outbox);
  }

  #cancelFailed({ status }: Problem): void {
    // 409 means that the work had already ended, which is what the person asked for.
    if (status !== 409) this.store.update({ notice: { kind: "stop_failed" } });
  }

  #verdictFailed({ detail }: Problem): void {
    this.store.update({ notice: detail ? { kind: "server", detail } : { kind: "verdict_failed" } });
  }

  #expire(): void {
    // These were written for the old conversation, so the person decides whether they suit a new one.
    const delivery = { status: "refused", problem: { status: 401 } } as const;
    const unsent = this.store.get().outbox.filter((message) => message.delivery.status !== "accepted");
    this.#startOver(unsent.map(({ clientId, text }) => ({ clientId, text, delivery })));
    this.store.update({ notice: { kind: "expired" } });
  }

  #startOver(unsent: Outgoing[]): void {
    this.#conversation.life.abort();
    this.#options.memory?.keep(null);
    this.#conversation = this.#blankConversation(unsent);
    this.store.update({ ...BLANK, outbox: unsent });
  }
}
