// Makes calls with a token that expires, and gets a new one when it has.
import type { Answer } from "./api.js";

export class Pass {
  readonly #issue: () => Promise<Answer<{ token: string }>>;
  #token: string | null;
  #renewal: Promise<Answer<string>> | null = null;

  constructor(issue: () => Promise<Answer<{ token: string }>>, token: string | null = null) {
    this.#issue = issue;
    this.#token = token;
  }

  get token(): string | null {
    return this.#token;
  }

  async use<T>(call: (token: string) => Promise<Answer<T>>): Promise<Answer<T>> {
    const tried = this.#token;
    if (tried) {
      const answer = await call(tried);
      // Without a code the answer came from a proxy, which knows nothing about this token.
      if (answer.problem?.status !== 401 || !answer.problem.code) return answer;
    }
    // Another call, or the socket, may have had it renewed while this one was under way.
    if (this.#token && this.#token !== tried) return this.use(call);
    const renewed = await this.renew();
    return renewed.problem ? renewed : call(renewed.value);
  }

  /** Calls that find the token expired together share one renewal. */
  renew(): Promise<Answer<string>> {
    this.#renewal ??= this.#issue().then((answer) => {
      this.#renewal = null;
      if (answer.problem) return answer;
      this.#token = answer.value.token;
      return { value: this.#token };
    });
    return this.#renewal;
  }
}
