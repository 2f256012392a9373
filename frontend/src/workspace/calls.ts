// Hooks that tie a component to the client's stores and calls.
import { useCallback, useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { Problem } from "../client";
import type { Answer } from "../client/api";
import type { Store } from "../client/store";

export function useStore<State extends object>(store: Store<State>): State {
  return useSyncExternalStore(store.subscribe, store.get);
}

export function explain({ status, detail }: Problem): string {
  if (detail) return detail;
  if (status === 0) return "The server is not answering. Check your connection and try again.";
  return `The server could not do that (status ${status}). Please try again.`;
}

/** Loads when `load` changes and on `reload`. The last value stays until a newer one has come. */
export function useLoaded<T>(load: () => Promise<Answer<T>>) {
  const [state, setState] = useState<{ value?: T; problem?: Problem }>({});
  const attempts = useRef({ started: 0, shown: 0 });
  const reload = useCallback(async () => {
    const attempt = ++attempts.current.started;
    const answer = await load();
    if (attempt < attempts.current.shown) return;
    attempts.current.shown = attempt;
    setState(({ value }) => (answer.problem ? { value, problem: answer.problem } : answer));
  }, [load]);
  useEffect(() => void reload(), [reload]);
  return { ...state, reload };
}

/** Tracks the calls that a person starts. `attempt` resolves to the call's value, or to null if it failed. */
export function useAttempt() {
  const [pending, setPending] = useState(0);
  const [fault, setFault] = useState<string | null>(null);
  const attempt = useCallback(async <T>(call: Promise<Answer<T>>): Promise<T | null> => {
    setFault(null);
    setPending((count) => count + 1);
    const answer = await call;
    setPending((count) => count - 1);
    if (!answer.problem) return answer.value;
    setFault(explain(answer.problem));
    return null;
  }, []);
  return { attempt, busy: pending > 0, fault, setFault };
}
