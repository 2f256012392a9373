// Holds what the person wrote until the server shows it back, and delivers it one message at a time.
import { type Answer, type Intent, isTransient, type Problem, type Receipt } from "./api.js";
import { backOff } from "./backoff.js";

export type Delivery =
  | { status: "sending" | "retrying" }
  | { status: "accepted"; turn: number }
  | { status: "refused"; problem: Problem };

export interface Outgoing {
  clientId: string;
  text: string;
  intent?: Intent;
  delivery: Delivery;
}

interface Courier {
  signal: AbortSignal;
  deliver(message: Outgoing): Promise<Answer<Receipt>>;
  onChange(messages: Outgoing[]): void;
}

export class Outbox {
  readonly #courier: Courier;
  #messages: Outgoing[];
  #draining = false;

  constructor(courier: Courier, messages: Outgoing[]) {
    this.#courier = courier;
    this.#messages = messages;
  }

  add(text: string, intent?: Intent): string {
    const clientId = newClientId();
    this.#enqueue(clientId, text, intent);
    return clientId;
  }

  retry(clientId: string): void {
    const message = this.#messages.find((each) => each.clientId === clientId);
    if (message?.delivery.status === "refused") this.#enqueue(clientId, message.text, message.intent);
  }

  remove(clientId: string): void {
    const others = this.#without(clientId);
    if (others.length < this.#messages.length) this.#set(others);
  }

  #enqueue(clientId: string, text: string, intent?: Intent): void {
    this.#set([...this.#without(clientId), { clientId, text, intent, delivery: { status: "sending" } }]);
    if (!this.#draining) void this.#drain();
  }

  async #drain(): Promise<void> {
    const { signal, deliver } = this.#courier;
    this.#draining = true;
    let failures = 0;
    for (let message = this.#next(); message && !signal.aborted; message = this.#next()) {
      const delivery = outcome(await deliver(message));
      this.#mark(message.clientId, delivery);
      if (delivery.status === "retrying") await backOff(failures++, signal);
      else failures = 0;
    }
    this.#draining = false;
  }

  #next(): Outgoing | undefined {
    return this.#messages.find(({ delivery }) => ["sending", "retrying"].includes(delivery.status));
  }

  #without(clientId: string): Outgoing[] {
    return this.#messages.filter((each) => each.clientId !== clientId);
  }

  #mark(clientId: string, delivery: Delivery): void {
    this.#set(this.#messages.map((each) => (each.clientId === clientId ? { ...each, delivery } : each)));
  }

  #set(messages: Outgoing[]): void {
    this.#messages = messages;
    if (!this.#courier.signal.aborted) this.#courier.onChange(messages);
  }
}

function outcome(answer: Answer<Receipt>): Delivery {
  if (!answer.problem) return { status: "accepted", turn: answer.value.turn };
  return isTransient(answer.problem)
    ? { status: "retrying" }
    : { status: "refused", problem: answer.problem };
}

// crypto.randomUUID is missing on plain-HTTP origins.
function newClientId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
