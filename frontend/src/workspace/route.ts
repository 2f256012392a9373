// Keeps what is open in the address's fragment, so that a reload or a shared link shows the same.
import { useMemo, useSyncExternalStore } from "react";

type Route = Partial<Record<"tenant" | "project" | "chat" | "tab", string>>;

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function parse(hash: string): Route {
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

export function useHash(): string {
  return useSyncExternalStore(subscribe, () => location.hash);
}

export function useRoute(): Route {
  const hash = useHash();
  return useMemo(() => parse(hash), [hash]);
}

export function addressOf(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** Moves within a project. That adds no history, so Back returns to the list of projects. */
export function amendRoute(change: Route): void {
  history.replaceState(null, "", addressOf({ ...parse(location.hash), ...change }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
