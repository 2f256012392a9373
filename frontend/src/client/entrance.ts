// The ways into a conversation: a key, or tokens from the site's own server.
import type { Agent, Answer, Api, Credentials } from "./api.js";
import type { Pass } from "./pass.js";

/** How a chat learns about its agent, and gets a conversation with it. */
export interface Entrance {
  /** A call `withToken` opens the conversation. */
  agent(withToken: Pass["use"]): Promise<Answer<Agent>>;
  start(): Promise<Answer<Credentials>>;
  /** The conversation to open with, in place of a new one. */
  resume?: () => Promise<Answer<Credentials>>;
  renew?(old: Credentials): Promise<Answer<Credentials>>;
  /** Only a token that is still good can be renewed. */
  renewsEarly?: boolean;
}

/** Gives the person's current conversation with a new token, or a new conversation if `fresh`. */
export type GetToken = (request: { fresh: boolean }) => Promise<Credentials | Response>;

interface ByKey {
  key: string;
  agent: string;
  locale?: string;
}

interface ByTokens {
  getToken: GetToken;
  agent: string;
}

export type Way = ByKey | ByTokens | { entrance: Entrance };

export function entranceBy(api: Api, way: Way): Entrance {
  if ("entrance" in way) return way.entrance;
  return "getToken" in way ? byTokens(api, way) : byKey(api, way);
}

export function isSecret(key: string): boolean {
  return /^pl_(server|developer|admin)_/.test(key);
}

function byKey(api: Api, { key, agent, locale }: ByKey): Entrance {
  return {
    agent: () => api.agent(key, agent),
    start: () => api.startConversation(key, { agent, locale }),
    renew: ({ id, token }) => api.renewToken(isSecret(key) ? key : token, id),
    renewsEarly: !isSecret(key),
  };
}

function byTokens(api: Api, { getToken, agent }: ByTokens): Entrance {
  const current = () => askSite(getToken, false);
  return {
    agent: (withToken) => withToken((token) => api.agent(token, agent)),
    start: () => askSite(getToken, true),
    resume: current,
    renew: current,
  };
}

async function askSite(getToken: GetToken, fresh: boolean): Promise<Answer<Credentials>> {
  let given: Partial<Credentials> | Response | null;
  try {
    given = await getToken({ fresh });
  } catch (error) {
    console.warn("Planloom: could not get a token, and will try again.", error);
    return { problem: { status: 0 } };
  }
  if (given instanceof Response && !given.ok) return noToken(given.status, `answered ${given.status}`);
  const { id, token } = (given instanceof Response ? await given.json().catch(() => null) : given) ?? {};
  if (typeof id === "string" && typeof token === "string") return { value: { id, token } };
  return noToken(422, "gave no id and token");
}

function noToken(status: number, reason: string): Answer<never> {
  return { problem: { status, code: "no_token", detail: `This site's server ${reason}.` } };
}
