// The wait between two attempts at anything that needs the network.
const FIRST_MS = 500;
const LONGEST_MS = 15_000;

/** Resolves early when the network or the person comes back, or when `signal` aborts. */
export function backOff(failures: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  const ceiling = Math.min(LONGEST_MS, FIRST_MS * 2 ** failures);
  return new Promise((resolve) => {
    // Jitter keeps the clients of a restarted server from all returning at the same instant.
    const timer = setTimeout(wake, ceiling * (0.5 + Math.random() / 2));
    const waiting = new AbortController();
    const untilWoken = { signal: waiting.signal };
    signal.addEventListener("abort", wake, untilWoken);
    globalThis.addEventListener?.("online", wake, untilWoken);
    globalThis.document?.addEventListener("visibilitychange", () => document.hidden || wake(), untilWoken);

    function wake() {
      clearTimeout(timer);
      waiting.abort();
      resolve();
    }
  });
}
