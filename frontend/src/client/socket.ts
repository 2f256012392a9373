// Keeps a conversation's websocket open for as long as the server will have it.
import { backOff } from "./backoff";
import type { ServerFrame } from "./generated";

const FINAL_CLOSE_CODES = [4401, 4404];
const SNAPSHOT_TIMEOUT_MS = 15_000;

export interface Subscription {
  url: string;
  token: string;
  signal: AbortSignal;
  after(): number;
  onFrame(frame: ServerFrame): void;
  onDropped(): void;
  onRefused(): void;
}

type Ending = "refused" | "dropped" | "outdated";

export async function follow(subscription: Subscription): Promise<void> {
  const { signal } = subscription;
  let failures = 0;
  while (!signal.aborted) {
    // Only a snapshot counts as success: a server that accepts and then closes must not be hammered.
    const ending = await connect(subscription, () => {
      failures = 0;
    });
    if (signal.aborted) return;
    if (ending === "refused") return subscription.onRefused();
    subscription.onDropped();
    if (ending === "dropped") await backOff(failures++, signal);
  }
}

function connect({ url, token, signal, after, onFrame }: Subscription, onSnapshot: () => void) {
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
      socket.send(JSON.stringify({ type: "hello", token, after: after() }));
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
      end(FINAL_CLOSE_CODES.includes(code) ? "refused" : "dropped");
    }

    socket.addEventListener("open", hello, whileOpen);
    socket.addEventListener("message", receive, whileOpen);
    socket.addEventListener("close", closed, whileOpen);
    signal.addEventListener("abort", () => end("outdated"), whileOpen);
    // A socket from before a change of network can look open for minutes and deliver nothing.
    globalThis.addEventListener?.("online", () => end("outdated"), whileOpen);
  });
}
