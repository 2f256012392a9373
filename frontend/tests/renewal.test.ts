// Tokens that run out, for a visitor and for a site's own user.
import { expect, onTestFinished, test, vi } from "vitest";
import { ask, browserMemory, ChatClient, type GetToken } from "../src/client";
import { asked } from "./examples";
import { elapse, problem, Server } from "./server";

const HOUR = 3_600_000;
const renewed = (token: string, id = "old") => Response.json({ id, token });

function signedIn(...answers: Awaited<ReturnType<GetToken>>[]) {
  const server = new Server();
  const getToken = vi.fn<GetToken>();
  for (const answer of answers) getToken.mockResolvedValueOnce(answer);
  const client = new ChatClient({ origin: "https://chat.test", agent: "research", getToken });
  onTestFinished(() => client.close());
  return { server, getToken, client, state: client.store.get };
}

test("a visitor's token is renewed on return and by the hour, until the server says no", async () => {
  const server = new Server();
  server.script("/token", renewed("second"), problem(503, "Down."), renewed("third"), problem(403, "No."));
  server.client({ remembered: true });
  server.socket.accept();
  await elapse(9 * HOUR);
  const bearers = server.calls("/token").map(({ bearer }) => bearer?.slice(7));
  expect(bearers).toEqual(["old-token", "second", "second", "third"]);
  expect(browserMemory("pk", "research").recall()).toEqual({ id: "old", token: "third" });
});

test("a renewal leaves another tab's newer conversation remembered", async () => {
  const server = new Server();
  server.script("/token", renewed("second"));
  server.client({ remembered: true });
  browserMemory("pk", "research").keep({ id: "newer", token: "other" });
  await elapse();
  expect(browserMemory("pk", "research").recall()?.id).toBe("newer");
});

test("a message written while the site is being asked joins the user's current conversation", async () => {
  const { server, getToken, client } = signedIn(renewed("first"));
  client.send("Hi");
  await elapse();
  expect(getToken.mock.calls).toEqual([[{ fresh: false }]]);
  expect(server.calls("/old/messages")).toHaveLength(1);
});

test("a message that meets an expired token goes again with the same id", async () => {
  const { server, client } = signedIn(renewed("first"), renewed("second"));
  server.script("/messages", problem(401, "Expired."));
  client.send("Hi");
  await elapse();
  const [refused, taken] = server.calls("/messages");
  expect(taken).toEqual({ ...refused, bearer: "Bearer second" });
});

test("a refusal that arrives after the socket's renewal asks the site for no further token", async () => {
  const { server, getToken, client } = signedIn(renewed("first"), renewed("second"), renewed("third"));
  const late = new Promise<Response>((resolve) => setTimeout(resolve, 100, problem(401, "Expired.")));
  server.script("/messages", late);
  client.send("Hi");
  await elapse();
  server.socket.drop(4401);
  await elapse(100);
  expect(server.calls("/messages").map(({ bearer }) => bearer)).toEqual(["Bearer first", "Bearer second"]);
  expect(getToken).toHaveBeenCalledTimes(2);
});

test("a first token that runs out before the agent is read is renewed, and only once", async () => {
  const { server, getToken, state } = signedIn(renewed("first"), renewed("second"), renewed("third"));
  server.script("/agents/research", problem(401, "Expired."));
  await elapse();
  expect(state().agent.status).toBe("ready");
  server.socket.drop(4401);
  await elapse(1000);
  server.socket.accept();
  expect(server.socket.sent).toMatchObject([{ token: "second" }]);
  expect(getToken).toHaveBeenCalledTimes(2);
});

test("a socket outlasts its token and an outage of the site", async () => {
  const { server, state } = signedIn(renewed("first"), problem(502, "Down."), renewed("second"));
  await elapse();
  server.socket.accept([asked(1, 1, "Hi")]);
  server.socket.drop(4401);
  await elapse(1000);
  server.socket.accept();
  expect(server.socket.sent).toEqual([{ type: "hello", token: "second", after: 1 }]);
  expect(state()).toMatchObject({ connection: "live", notice: null, transcript: { messages: [{ seq: 1 }] } });
});

test.each([
  ["has signed out", () => problem(401, "Sign in.")],
  ["is now someone else", () => renewed("theirs", "another")],
])("the transcript goes when the user %s", async (_, answer) => {
  const { server, state } = signedIn(renewed("first"), answer());
  await elapse();
  server.socket.accept([asked(1, 1, "Private")]);
  server.socket.drop(4401);
  await elapse();
  expect(state()).toMatchObject({ notice: { kind: "expired" }, transcript: { messages: [] } });
});

test("a new conversation is asked of the site as a fresh one", async () => {
  const { getToken, client } = signedIn(renewed("first"), { id: "new", token: "second" });
  await elapse();
  client.newConversation();
  await client.start();
  expect(getToken).toHaveBeenLastCalledWith({ fresh: true });
});

test("a site that answers with its sign-in page is told apart from an outage", async () => {
  const { state } = signedIn(new Response("<h1>Sign in</h1>"));
  await elapse();
  expect(state().agent).toMatchObject({ status: "refused", problem: { code: "no_token" } });
});

test("asking ends when the client is closed", async () => {
  const client = new Server().client();
  const asking = ask(client, "Hi");
  client.close();
  await expect(asking).rejects.toThrow("ended before the reply");
});
