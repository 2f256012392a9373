// A chat with one agent: starts or resumes its conversation and keeps the store true to the server.
import {
  type Answer,
  Api,
  type CardAnswer,
  type Credentials,
  isFinal,
  type PlanAction,
  type Problem,
  type Receipt,
} from "./api.js";
import { backOff } from "./backoff.js";
import { CardSender, type Outcome } from "./cards.js";
import { type Entrance, entranceBy, type Way } from "./entrance.js";
import type { PlanView, ServerFrame } from "./generated.js";
import type { Memory } from "./memory.js";
import { Outbox, type Outgoing } from "./outbox.js";
import { Pass } from "./pass.js";
import { receive } from "./receive.js";
import { keepFresh } from "./renewal.js";
import { isOwn, reviewing } from "./reviews.js";
import { follow } from "./socket.js";
import type { ChatState } from "./state.js";
import { Store } from "./store.js";
import { EMPTY_TRANSCRIPT, lastSeq } from "./transcript.js";

export type ChatOptions = { origin: string; memory?: Memory } & Way;

interface Joined {
  id: string;
  pass: Pass;
  cards: CardSender;
}

/** Aborting `life` keeps late answers from reaching the conversation that replaces this one. */
interface Conversation {
  open(): Promise<Answer<Credentials>>;
  opening?: Promise<Answer<Credentials>>;
  joined?: Joined;
  outbox: Outbox;
  life: AbortController;
}

const OVER = { problem: { status: 401, code: "token_expired" } };
const BLANK = { connection: "idle", resuming: false, transcript: EMPTY_TRANSCRIPT, notice: null } as const;

export class ChatClient {
  readonly store = new Store<ChatState>({ ...BLANK, outbox: [], agent: { status: "loading" } });
  readonly #options: ChatOptions;
  readonly #api: Api;
  readonly #entrance: Entrance;
  readonly #life = new AbortController();
  #conversation = this.#blankConversation([]);

  constructor(options: ChatOptions) {
    if (typeof WebSocket === "undefined") {
      throw new Error("There is no WebSocket here. Use Node 22 or later, or pass --experimental-websocket.");
    }
    this.#options = options;
    this.#api = new Api(options.origin);
    this.#entrance = entranceBy(this.#api, options);
    const { resume } = this.#entrance;
    const remembered = options.memory?.recall();
    if (resume) this.#conversation.open = resume;
    this.store.update({ resuming: Boolean(remembered ?? resume) });
    if (remembered) this.#join(remembered, { aged: true });
    void this.#loadAgent();
  }

  /** Aborts when the current conversation is left or lost, or the client is closed. */
  get conversationOver(): AbortSignal {
    return this.#conversation.life.signal;
  }

  /** The first message starts the conversation anyway. This is for an agent that speaks first. */
  async start(): Promise<void> {
    const detail = (await this.#started()).problem?.detail;
    if (detail) this.store.update({ notice: { kind: "server", detail } });
  }

  /** Returns the message's client id, which is also the key of its turn. */
  send(text: string): string {
    this.dismissNotice();
    const { joined, outbox } = this.#conversation;
    const { plans } = this.store.get().transcript;
    return outbox.add(text, { reviewing: reviewing(plans.filter((plan) => isOwn(plan, joined?.id))) });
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
    return (await this.#conversation.joined?.cards.send(id, answer)) ?? { status: "closed" };
  }

  async cancelTurn(): Promise<void> {
    const { joined, life } = this.#conversation;
    if (!joined) return;
    const { problem } = await joined.pass.use((token) => this.#api.cancelTurn({ id: joined.id, token }));
    if (problem && !life.signal.aborted) this.#cancelFailed(problem);
  }

  /** Resolves to whether the server took the action. A refusal becomes the notice. */
  async actOnPlan(plan: PlanView, action: PlanAction, text?: string): Promise<boolean> {
    const { joined, life } = this.#conversation;
    if (!joined) return false;
    this.dismissNotice();
    const answer = await joined.pass.use((token) => this.#api.actOnPlan(token, plan, action, text));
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
      const answer = await this.#entrance.agent((call) => this.#withToken(call));
      if (!answer.problem) return this.store.update({ agent: { status: "ready", agent: answer.value } });
      const { problem } = answer;
      if (isFinal(problem)) return this.store.update({ agent: { status: "refused", problem } });
      this.store.update({ agent: { status: "unreachable" } });
      await backOff(failures, signal);
    }
  }

  async #withToken<T>(call: (token: string) => Promise<Answer<T>>): Promise<Answer<T>> {
    const started = await this.#started();
    return started.problem ? started : started.value.pass.use(call);
  }

  #blankConversation(unsent: Outgoing[]): Conversation {
    const life = new AbortController();
    const courier = {
      signal: life.signal,
      deliver: (message: Outgoing) => this.#deliver(message),
      onChange: (outbox: Outgoing[]) => this.store.update({ outbox }),
    };
    return { open: () => this.#entrance.start(), life, outbox: new Outbox(courier, unsent) };
  }

  async #deliver({ text, clientId, intent }: Outgoing): Promise<Answer<Receipt>> {
    const { signal } = this.#conversation.life;
    const started = await this.#started();
    if (started.problem) return started;
    const { id, pass } = started.value;
    const answer = await pass.use((token) =>
      this.#api.sendMessage({ id, token }, { text, client_id: clientId, ...intent }),
    );
    // Without a code the answer came from a proxy, which knows nothing about this conversation.
    if (answer.problem?.code && [401, 404].includes(answer.problem.status) && !signal.aborted) this.#expire();
    return answer;
  }

  async #started(): Promise<Answer<Joined>> {
    const conversation = this.#conversation;
    if (conversation.joined) return { value: conversation.joined };
    conversation.opening ??= conversation.open();
    const opened = await conversation.opening;
    conversation.opening = undefined;
    if (conversation.life.signal.aborted) return { problem: { status: 0 } };
    if (opened.problem) return opened;
    if (!conversation.joined) this.#options.memory?.keep(opened.value);
    return { value: conversation.joined ?? this.#join(opened.value, { aged: false }) };
  }

  #join({ id, token }: Credentials, { aged }: { aged: boolean }): Joined {
    const { signal } = this.#conversation.life;
    const pass: Pass = new Pass(() => this.#renew({ id, token: pass.token ?? token }), token);
    const joined = { id, pass, cards: new CardSender(this.#api, id, pass) };
    this.#conversation.joined = joined;
    this.store.update({ connection: "connecting" });
    if (this.#entrance.renewsEarly) keepFresh(pass, signal, { now: aged });
    void follow({
      url: this.#api.socketUrl(id),
      pass,
      signal,
      after: () => lastSeq(this.store.get().transcript),
      onFrame: (frame) => this.#receive(frame),
      onDropped: () => this.store.update({ connection: "reconnecting" }),
      onRefused: () => this.#expire(),
    });
    return joined;
  }

  async #renew(old: Credentials): Promise<Answer<Credentials>> {
    const { memory } = this.#options;
    const answer = (await this.#entrance.renew?.(old)) ?? OVER;
    if (answer.problem) return answer;
    // The site has moved on to another conversation, perhaps another person's.
    if (answer.value.id !== old.id) return OVER;
    // Another tab may have started a newer conversation, which is the one to come back to.
    if (memory?.recall()?.id === old.id) memory.keep(answer.value);
    return answer;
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
    const { memory } = this.#options;
    // Another tab may have stored a newer conversation, which is not this one's to forget.
    if (memory?.recall()?.id === this.#conversation.joined?.id) memory?.keep(null);
    this.#conversation = this.#blankConversation(unsent);
    this.store.update({ ...BLANK, outbox: unsent });
  }
}
