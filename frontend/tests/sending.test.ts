// Messages arrive once, in order, and are never lost.
import { expect, test } from "vitest";
import { browserMemory, groupByTurn } from "../src/client";
import { asked } from "./examples";
import { elapse, problem, Server } from "./server";

function chat(options?: { remembered: boolean }) {
  const server = new Server();
  const client = server.client(options);
  return {
    server,
    client,
    turns: () => groupByTurn(client.store.get().transcript, client.store.get().outbox),
    posted: (field: string) => server.calls("/messages").map(({ body }) => body[field]),
  };
}

function held() {
  let release: (body: object) => void;
  const response = new Promise<Response>((resolve) => {
    release = (body) => resolve(Response.json(body));
  });
  return { response, release: (body: object) => release(body) };
}

test("one conversation is started, by the first message, and remembered", async () => {
  const { server, client } = chat();
  await elapse();
  expect(server.calls("/conversations")).toEqual([]);

  client.send("One");
  client.send("Two");
  await elapse();
  expect(server.calls("/conversations")).toMatchObject([
    { bearer: "Bearer pk", body: { agent: "research" } },
  ]);
  expect(server.calls("/c1/messages")).toMatchObject([{ bearer: "Bearer t1" }, { bearer: "Bearer t1" }]);
  expect(browserMemory("pk", "research").recall()).toEqual({ id: "c1", token: "t1" });
  expect(browserMemory("pk", "other").recall()).toBeNull();
});

test("an outage is retried under the same id, and nothing overtakes the message", async () => {
  const { server, client, posted, turns } = chat();
  server.script("/messages", new TypeError("offline"), new Response("Bad gateway", { status: 502 }));
  client.send("One");
  client.send("Two");
  await elapse();
  expect(turns().map(({ delivery }) => delivery?.status)).toEqual(["retrying", "sending"]);

  await elapse(1500);
  expect(posted("text")).toEqual(["One", "One", "One", "Two"]);
  const [one, two] = turns().map(({ key }) => key);
  expect(posted("client_id")).toEqual([one, one, one, two]);
  expect(one).not.toBe(two);
});

test("a message whose answer was lost is not resent once the socket shows it", async () => {
  const { server, client, posted, turns } = chat();
  server.script("/messages", new TypeError("reset"));
  client.send("One");
  await elapse();
  server.socket.accept([asked(1, 1, "One", posted("client_id")[0])]);
  await elapse(60_000);
  expect(posted("text")).toEqual(["One"]);
  expect(turns()).toMatchObject([{ request: "One", phase: "working" }]);
});

test.each(["before", "after"])(
  "a message is shown once when its echo comes %s its receipt",
  async (order) => {
    const { server, client, posted, turns } = chat();
    const receipt = held();
    server.script("/messages", receipt.response);
    client.send("One");
    await elapse();
    const [key] = posted("client_id");
    const events = [
      () => server.socket.accept([asked(1, 1, "One", key)]),
      () => receipt.release({ seq: 1, turn: 1 }),
    ];
    for (const event of order === "before" ? events : events.reverse()) {
      event();
      await elapse();
      expect(turns()).toMatchObject([{ key, request: "One", phase: "working" }]);
    }
    expect(client.store.get().outbox).toEqual([]);
  },
);

test("a refused message is kept, holds nothing up, and goes again only when asked", async () => {
  const { server, client, posted, turns } = chat();
  server.script("/messages", problem(429, "Too fast."));
  client.send("One");
  client.send("Two");
  await elapse(60_000);
  expect(posted("text")).toEqual(["One", "Two"]);
  expect(turns()[1]).toMatchObject({ request: "One", delivery: { problem: { detail: "Too fast." } } });

  client.retry(String(turns()[1]?.key));
  await elapse();
  expect(posted("text")).toEqual(["One", "Two", "One"]);
  expect(posted("client_id")[2]).toBe(posted("client_id")[0]);
});

test("unsent messages outlive a refused token and can go to a new conversation", async () => {
  const { server, client, turns } = chat({ remembered: true });
  server.script("/messages", problem(401, "Expired."));
  client.send("One");
  client.send("Two");
  await elapse();
  expect(client.store.get().notice).toEqual({ kind: "expired" });
  expect(turns().map(({ delivery }) => delivery?.status)).toEqual(["refused", "refused"]);

  for (const { key } of turns()) client.retry(key);
  await elapse();
  expect(server.calls("/c1/messages").map(({ body }) => body.text)).toEqual(["One", "Two"]);
});

test("a proxy's 404 does not cost the conversation", async () => {
  const { server, client, turns } = chat({ remembered: true });
  server.script("/messages", new Response("<h1>Not found</h1>", { status: 404 }));
  client.send("One");
  await elapse();
  expect(turns()[0]?.delivery?.status).toBe("refused");
  expect(browserMemory("pk", "research").recall()?.id).toBe("old");
});

test("a late answer for a conversation that was left does not reach the new one", async () => {
  const { server, client, turns } = chat();
  const start = held();
  server.script("/conversations", start.response);
  client.send("Old");
  client.newConversation();
  client.send("New");
  await elapse();
  start.release({ id: "late", token: "late" });
  await elapse(1000);
  expect(server.calls("/messages")).toMatchObject([{ bearer: "Bearer t2", body: { text: "New" } }]);
  expect(turns()).toMatchObject([{ request: "New" }]);
  expect(browserMemory("pk", "research").recall()?.id).toBe("c2");
});

test.each([
  [409, null],
  [503, { kind: "stop_failed" }],
])("a stop answered with %d leaves the notice %o", async (status, notice) => {
  const { server, client } = chat({ remembered: true });
  server.script("/old/cancel", problem(status, "No."));
  await client.cancelTurn();
  expect(client.store.get().notice).toEqual(notice);
});
