// The person who has signed in, and the calls made in their name.
import { type Answer, Api, type Manner } from "../api";
import { Pass } from "../pass";

const TIMEOUT_MS = 20_000;

export interface Identity {
  person: { email: string; name: string };
  tenant: string;
  tenants: string[];
  agents: { slug: string; title: string }[];
  token: string;
  csrf: string;
}

interface SessionOptions {
  origin: string;
  tenant?: string;
  onSignedOut(): void;
}

export class Session {
  readonly api: Api;
  readonly identity: Identity;
  readonly #pass: Pass;

  static async open(options: SessionOptions): Promise<Answer<Session>> {
    const answer = await identify(options);
    return answer.problem ? answer : { value: new Session(options, answer.value) };
  }

  private constructor(options: SessionOptions, identity: Identity) {
    this.api = new Api(options.origin);
    this.identity = identity;
    this.#pass = new Pass(() => identify({ ...options, tenant: identity.tenant }), identity.token);
  }

  call<T>(path: string, body?: object, manner?: Manner): Promise<Answer<T>> {
    return this.#pass.use((token) => this.api.call<T>(token, path, body, manner));
  }

  /** A whole list, however many pages it has. */
  async list<T>(path: string): Promise<Answer<{ results: T[] }>> {
    const results: T[] = [];
    for (let query = ""; ; ) {
      const answer: Answer<{ results: T[]; next_after?: string | null }> = await this.call(path + query);
      if (answer.problem) return answer;
      results.push(...answer.value.results);
      if (!answer.value.next_after) return { value: { results } };
      query = `?limit=1000&after=${encodeURIComponent(answer.value.next_after)}`;
    }
  }

  async renew(): Promise<void> {
    await this.#pass.renew();
  }

  projects() {
    return this.list<{ id: string; name: string }>("/projects");
  }

  createProject(name: string) {
    return this.call<{ id: string }>("/projects", { name });
  }
}

async function identify({ origin, tenant, onSignedOut }: SessionOptions): Promise<Answer<Identity>> {
  const query = tenant ? `?tenant=${encodeURIComponent(tenant)}` : "";
  try {
    const response = await fetch(`${origin}/workspace/session${query}`, {
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return { value: await response.json() };
    if (response.status === 401) onSignedOut();
    return { problem: { ...(await response.json().catch(() => null)), status: response.status } };
  } catch {
    return { problem: { status: 0 } };
  }
}
