// Keeps a conversation's websocket open for as long as the server will have it.
import { isFinal, type Problem } from "./api.js";
import { backOff } from "./backoff.js";
import type { ServerFrame } from "./generated.js";
import type { Pass } from "./pass.js";

const REFUSING_CLOSE_CODES = [4401, 4404];
const SNAPSHOT_TIMEOUT_MS = 15_000;

interface Subscription {
  url: string;
  pass: Pass;
  signal: AbortSignal;
  after(): number;
  onFrame(frame: ServerFrame): void;
  onDropped(): void;
  /** A socket is refused when its token has expired, so only the refusal of a new token is final. */
  onRefused(problem: Problem): void;
}

type Ending = "refused" | "dropped" | "outdated";

export async function follow(subscription: Subscription): Promise<void> {
  const { signal, pass } = subscription;
  let failures = 0;
  let stale = pass.token === null;
  while (!signal.aborted) {
    const problem: Problem | undefined = stale ? (await pass.renew()).problem : undefined;
    if (signal.aborted) return;
    if (problem && isFinal(problem)) return subscription.onRefused(problem);
    const tried = pass.token;
    // Only a snapshot counts as success: a server that accepts and then closes must not be hammered.
    const ending: Ending = problem
      ? "refused"
      : await connect(subscription, () => {
          failures = 0;
        });
    if (signal.aborted) return;
    stale = ending === "refused" && pass.token === tried;
    subscription.onDropped();
    if (ending === "outdated") continue;
    // Tokens run out in the ordinary course of things, so the first refusal is no reason to wait.
    if (!stale || failures > 0) await backOff(failures, signal);
    failures++;
  }
}

function connect({ url, pass, signal, after, onFrame }: Subscription, onSnapshot: () => void) {
  return new Promise<Ending>((resolve) => {
    const socket = new WebSocket(url);
    const deadline = setTimeout(() => end("dropped"), SNAPSHOT_TIMEOUT_MS);
    const open = new AbortController();
    const whileOpen = { signal: open.signal };

    function end(ending: Ending) {
      clearTimeout(deadline);
      open.abort();
      socket.close();
      resolve(ending);
    }

    function hello() {
      socket.send(JSON.stringify({ type: "hello", token: pass.token, after: after() }));
    }

    function receive({ data }: MessageEvent<string>) {
      const frame: ServerFrame = JSON.parse(data);
      if (frame.type === "snapshot") {
        clearTimeout(deadline);
        onSnapshot();
      }
      onFrame(frame);
    }

    function closed({ code }: CloseEvent) {
      end(REFUSING_CLOSE_CODES.includes(code) ? "refused" : "dropped");
    }

    socket.addEventListener("open", hello, whileOpen);
    socket.addEventListener("message", receive, whileOpen);
    socket.addEventListener("close", closed, whileOpen);
    // Some releases of Node send no close after a failure to connect.
    socket.addEventListener("error", () => end("dropped"), whileOpen);
    signal.addEventListener("abort", () => end("outdated"), whileOpen);
    // A socket from before a change of network can look open for minutes and deliver nothing.
    globalThis.addEventListener?.("online", () => end("outdated"), whileOpen);
  });
}
