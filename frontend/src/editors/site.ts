// Calls to the admin site, with the person's cookie. Paths are relative to the page.
import type { Answer } from "../client/api";

const SIGNED_OUT =
  "You were signed out, or switched tenant. Copy what you need from here, and reload the page.";

export type Call = <T>(path: string, body?: object) => Promise<Answer<T>>;

export function siteCaller(csrf: string): Call {
  return async (path, body) => {
    try {
      const response = await fetch(path, {
        method: body ? "POST" : "GET",
        headers: { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": csrf },
        body: body && JSON.stringify(body),
      });
      const { status } = response;
      if (!response.headers.get("Content-Type")?.includes("json")) {
        return {
          problem: { status, detail: response.redirected || status === 403 ? SIGNED_OUT : undefined },
        };
      }
      const json = await response.json();
      return response.ok ? { value: json } : { problem: { ...json, status } };
    } catch {
      return { problem: { status: 0 } };
    }
  };
}
