// Delivers the answer to a card, uploading its files first.
import { type Answer, type Api, type CardAnswer, FILE_LIMIT_MB, type Problem } from "./api.js";
import type { Pass } from "./pass.js";

export interface Refusal {
  status: "refused";
  problem: Problem;
  /** The field whose file could not be uploaded. */
  upload?: string;
}

/** `closed` means that the card was no longer open. */
export type Outcome = { status: "taken" | "closed" } | Refusal;

export class CardSender {
  readonly #api: Api;
  readonly #id: string;
  readonly #pass: Pass;
  // A fault in another field must not cost a second upload.
  readonly #uploaded = new WeakMap<File, { id: string }>();

  constructor(api: Api, conversation: string, pass: Pass) {
    this.#api = api;
    this.#id = conversation;
    this.#pass = pass;
  }

  async send(card: string, answer: CardAnswer<string | File>): Promise<Outcome> {
    if (!("values" in answer)) return this.#post(card, answer);
    const values = new Map<string, string>();
    for (const [field, value] of Object.entries(answer.values)) {
      if (typeof value === "string") {
        values.set(field, value);
        continue;
      }
      const upload = await this.#upload(value);
      if (upload.problem) return { status: "refused", problem: upload.problem, upload: field };
      values.set(field, upload.value.id);
    }
    return this.#post(card, { values: Object.fromEntries(values) });
  }

  async #post(card: string, answer: CardAnswer): Promise<Outcome> {
    const { problem } = await this.#pass.use((token) =>
      this.#api.answerCard({ id: this.#id, token }, card, answer),
    );
    if (!problem) return { status: "taken" };
    return problem.status === 409 ? { status: "closed" } : { status: "refused", problem };
  }

  async #upload(file: File): Promise<Answer<{ id: string }>> {
    // A server that cuts off a large body looks like an outage to fetch, so its 413 may never be seen.
    if (file.size > FILE_LIMIT_MB * 2 ** 20) return { problem: { status: 413 } };
    const known = this.#uploaded.get(file);
    if (known) return { value: known };
    const answer = await this.#pass.use((token) => this.#api.upload({ id: this.#id, token }, file));
    if (!answer.problem) this.#uploaded.set(file, answer.value);
    return answer;
  }
}
