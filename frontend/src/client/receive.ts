// Brings a chat's store up to date with one frame from the server.
import type { ServerFrame } from "./generated.js";
import type { Outbox } from "./outbox.js";
import type { ChatState } from "./state.js";
import type { Store } from "./store.js";
import { applyFrame } from "./transcript.js";

// The close that follows these brings a new token or a new conversation, so there is nothing to tell.
const ENDS_TOKEN = ["token_expired", "revoked"];

export function receive(frame: ServerFrame, store: Store<ChatState>, outbox: Outbox): void {
  // The waiting copy goes first, so that no subscriber ever sees a message twice.
  const arrived =
    frame.type === "snapshot" ? frame.messages : frame.type === "message" ? [frame.message] : [];
  for (const { client_id } of arrived) if (client_id) outbox.remove(client_id);

  const { transcript, notice } = store.get();
  store.update({ transcript: applyFrame(transcript, frame) });
  if (frame.type === "error" && !ENDS_TOKEN.includes(frame.code)) {
    store.update({ notice: { kind: "server", detail: frame.detail } });
  }
  if (frame.type === "snapshot") {
    store.update({
      connection: "live",
      resuming: false,
      notice: notice?.kind === "server" ? null : notice,
    });
  }
}
