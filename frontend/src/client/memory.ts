// Remembers a conversation across page loads.
import type { Credentials } from "./api.js";

export interface Memory {
  recall(): Credentials | null;
  keep(credentials: Credentials | null): void;
}

export function browserMemory(key: string, agent: string): Memory {
  const name = `planloom:${key}:${agent}`;
  return {
    recall() {
      try {
        const { id, token } = JSON.parse(localStorage.getItem(name) ?? "{}");
        return typeof id === "string" && typeof token === "string" ? { id, token } : null;
      } catch {
        return null;
      }
    },
    keep(credentials) {
      try {
        if (credentials) localStorage.setItem(name, JSON.stringify(credentials));
        else localStorage.removeItem(name);
      } catch {
        // Storage may be blocked or full; the conversation then lasts as long as the page.
      }
    },
  };
}
