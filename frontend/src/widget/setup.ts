// Checks what a page has told the element, and makes a client of it.
import { browserMemory, ChatClient, type GetToken } from "../client";
import { isSecret } from "../client/entrance";
import type { Fault } from "./advice";

export const SERVER = new URL(import.meta.url).origin;
const TIMEOUT_MS = 20_000;
// What the server takes. A page's `lang` may be anything.
const LOCALE = /^[a-z]{2,3}([-_][a-z\d]{1,8}){0,4}$/i;

export interface Setup {
  agent: string;
  key: string;
  tokenUrl: string;
  getToken?: GetToken;
  locale: string;
}

export function faultIn({ agent, key, tokenUrl, getToken }: Setup): Fault | undefined {
  if (isSecret(key)) {
    return { code: "secret_key", advice: "client-key holds a secret key. Revoke it, and use a client key." };
  }
  if (!agent) return { code: "incomplete", advice: "Set the agent attribute to an agent's slug." };
  if (!key && !tokenUrl && !getToken) {
    return { code: "incomplete", advice: "Set the client-key or token-url attribute, or getToken." };
  }
  return undefined;
}

export function connect({ agent, key, tokenUrl, getToken, locale }: Setup): ChatClient {
  // The site's tokens are never stored: they must not outlast its own sign-in.
  if (getToken || tokenUrl)
    return new ChatClient({ origin: SERVER, agent, getToken: getToken ?? poster(tokenUrl) });
  const memory = browserMemory(key, agent);
  return new ChatClient({
    origin: SERVER,
    agent,
    key,
    memory,
    locale: LOCALE.test(locale) ? locale : undefined,
  });
}

function poster(url: string): GetToken {
  return (request) =>
    fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
}
