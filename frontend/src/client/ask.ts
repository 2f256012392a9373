// Sends a message and waits for its reply, for scripts that draw nothing.
import type { Problem } from "./api.js";
import type { ChatClient } from "./client.js";
import { groupByTurn } from "./turns.js";

export class RefusedError extends Error {
  override readonly name = "RefusedError";
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.detail ?? `The message was refused with status ${problem.status}.`);
    this.problem = problem;
  }
}

/** Outages and approvals are waited out. Aborting `signal` ends the wait, though not the turn. */
export function ask(
  client: ChatClient,
  text: string,
  { signal }: { signal?: AbortSignal } = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const key = client.send(text);
    const unsubscribe = client.store.subscribe(check);
    const ending = AbortSignal.any([client.conversationOver, ...(signal ? [signal] : [])]);
    ending.addEventListener("abort", abandon);
    if (ending.aborted) abandon();

    function finish() {
      unsubscribe();
      ending.removeEventListener("abort", abandon);
    }

    function abandon() {
      finish();
      reject(signal?.aborted ? signal.reason : new Error("The conversation ended before the reply came."));
    }

    function check() {
      const { transcript, outbox } = client.store.get();
      const turn = groupByTurn(transcript, outbox).find((each) => each.key === key);
      if (typeof turn?.reply === "string") resolve(turn.reply);
      else if (turn?.delivery?.status === "refused") reject(new RefusedError(turn.delivery.problem));
      else return;
      finish();
    }
  });
}
