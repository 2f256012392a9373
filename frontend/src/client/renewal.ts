// Renews a token while it is still good, since an anonymous visitor has nothing else to show.
import { isFinal } from "./api.js";
import type { Pass } from "./pass.js";

// By the hour and not by the token's own expiry, which a visitor's clock may misjudge.
const EVERY_MS = 3_600_000;

export function keepFresh(pass: Pass, signal: AbortSignal, { now }: { now: boolean }): void {
  const timer = setInterval(renew, EVERY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  if (now) void renew();

  async function renew() {
    const { problem } = await pass.renew();
    if (problem && isFinal(problem)) clearInterval(timer);
  }
}
