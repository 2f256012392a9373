// Resuming, reconnecting and giving up.
import { expect, test, vi } from "vitest";
import { browserMemory } from "../src/client";
import { asked, replied } from "./examples";
import { elapse, problem, Server } from "./server";

function resumed() {
  const server = new Server();
  const client = server.client({ remembered: true });
  server.socket.accept([asked(1, 1, "Hi")]);
  return { server, client, state: client.store.get };
}

test("a reconnection says hello with the last seq, and no secret in the address", async () => {
  const { server, state } = resumed();
  server.socket.push({ type: "message", message: replied(2, 1, "Hello") });
  server.socket.drop();
  await elapse();
  expect(state().connection).toBe("reconnecting");

  await elapse(500);
  server.socket.accept([asked(3, 2, "More")]);
  expect(server.socket.url).toBe("wss://chat.test/ws/v1/conversations/old");
  expect(server.sockets.map(({ sent }) => sent)).toEqual([
    [{ type: "hello", token: "old-token", after: 0 }],
    [{ type: "hello", token: "old-token", after: 2 }],
  ]);
  expect(state().transcript.messages.map(({ seq }) => seq)).toEqual([1, 2, 3]);
  expect(state().connection).toBe("live");
});

test.each([
  [0, [250, 500, 1000, 2000, 4000, 7500, 7500]],
  [1, [500, 1000, 2000, 4000, 8000, 15_000, 15_000]],
])("with jitter %d, waits double up to a cap, and a snapshot resets them", async (jitter, waits) => {
  vi.spyOn(Math, "random").mockReturnValue(jitter);
  const { server } = resumed();
  for (const wait of [...waits, ...waits]) {
    if (wait === waits[0]) server.socket.accept();
    const before = server.sockets.length;
    server.socket.drop();
    await elapse(wait - 1);
    expect(server.sockets).toHaveLength(before);
    await elapse(1);
    expect(server.sockets).toHaveLength(before + 1);
  }
});

test.each([
  ["online", window],
  ["visibilitychange", document],
])("%s ends the wait at once", async (event, target) => {
  const { server } = resumed();
  server.socket.drop();
  await elapse();
  target.dispatchEvent(new Event(event));
  await elapse();
  expect(server.sockets).toHaveLength(2);
});

test("a socket that outlived a change of network is replaced", async () => {
  const { server } = resumed();
  dispatchEvent(new Event("online"));
  await elapse();
  expect(server.sockets.map(({ closed }) => closed)).toEqual([true, false]);
});

test("a socket that never brings a snapshot is replaced, and a quiet one that did is kept", async () => {
  const server = new Server();
  server.client({ remembered: true });
  await elapse(15_500);
  server.socket.accept();
  await elapse(60_000);
  expect(server.sockets.map(({ closed }) => closed)).toEqual([true, false]);
});

test.each([4401, 4404])("close code %d is final, and the chat starts afresh", async (code) => {
  const { server, state } = resumed();
  server.socket.drop(code);
  await elapse(60_000);
  expect(server.sockets).toHaveLength(1);
  expect(state()).toMatchObject({
    connection: "idle",
    notice: { kind: "expired" },
    transcript: { messages: [] },
  });
  expect(browserMemory("pk", "research").recall()).toBeNull();
});

test("a suspension is told, keeps the conversation, and ends when the server lets it back", async () => {
  const { server, state } = resumed();
  server.socket.push({ type: "error", code: "suspended", detail: "Suspended.", client_id: null });
  server.socket.drop(4403);
  await elapse(500);
  expect(state().notice).toEqual({ kind: "server", detail: "Suspended." });
  server.socket.accept();
  expect(state()).toMatchObject({ connection: "live", notice: null, transcript: { messages: [{ seq: 1 }] } });
});

test.each(["token_expired", "revoked"])("%s is left to the close that follows it", (code) => {
  const { server, state } = resumed();
  server.socket.push({ type: "error", code, detail: "Over.", client_id: null });
  expect(state().notice).toBeNull();
});

test("a page that loads while the tenant is at its rate tries again", async () => {
  const server = new Server();
  server.script("/agents/research", problem(429, "Too fast."));
  const client = server.client();
  await elapse(500);
  expect(client.store.get().agent.status).toBe("ready");
});

test("a closed client stays closed", async () => {
  const { server, client } = resumed();
  client.close();
  dispatchEvent(new Event("online"));
  await elapse(60_000);
  expect(server.sockets.map(({ closed }) => closed)).toEqual([true]);
});

test("an unknown frame changes nothing", () => {
  const { server, state } = resumed();
  const before = state();
  server.socket.push({ type: "unheard_of" });
  expect(state()).toEqual(before);
});

test("an error frame is shown until the next snapshot", () => {
  const { server, state } = resumed();
  server.socket.push({ type: "error", code: "unavailable", detail: "Try later.", client_id: null });
  expect(state().notice).toEqual({ kind: "server", detail: "Try later." });
  server.socket.accept();
  expect(state().notice).toBeNull();
});

test("the agent is asked for again after an outage", async () => {
  const server = new Server();
  server.script("/agents/research", problem(503, "Down."));
  const client = server.client();
  await elapse();
  expect(client.store.get().agent.status).toBe("unreachable");
  await elapse(500);
  expect(client.store.get().agent.status).toBe("ready");
});

test.each(["{", "null", '{"id": 1}'])("a damaged memory of %s counts as none", (stored) => {
  localStorage.setItem("planloom:pk:research", stored);
  expect(browserMemory("pk", "research").recall()).toBeNull();
});
