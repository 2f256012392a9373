// The chat page as a person uses it, over the real client.
import { fireEvent, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { asked, plan, replied } from "./examples";
import { problem, Server } from "./server";
import { press, settle, visit, visitAgain } from "./visiting";

const field = () => screen.getByRole<HTMLTextAreaElement>("textbox");
const type = (value: string) => fireEvent.change(field(), { target: { value } });
const enter = (modifiers = {}) => settle(() => fireEvent.keyDown(field(), { key: "Enter", ...modifiers }));
const messages = () =>
  screen.queryAllByTestId("message").map((each) => `${each.dataset.role}: ${each.textContent}`);

test("a starter is sent, thought about, streamed and answered", async () => {
  const server = await visit();
  expect(document.title).toBe("Research · Planloom");
  await press("Find tea");
  expect(screen.getByTestId("thinking").textContent).toBe("Thinking…");

  await settle(() => {
    server.socket.accept([asked(1, 1, "Find tea", server.calls("/messages")[0]?.body.client_id)]);
    server.socket.push({ type: "delta", turn: 1, index: 0, text: "**As**" });
  });
  expect(screen.getByTestId("streaming").textContent).toBe("As");
  expect(screen.queryByTestId("thinking")).toBeNull();

  await settle(() => server.socket.push({ type: "message", message: replied(2, 1, "**Assam**") }));
  expect(messages()).toEqual(["user: Find tea", "assistant: Assam"]);
  expect(screen.queryByTestId("streaming")).toBeNull();
  expect(screen.queryByRole("button", { name: "Stop" })).toBeNull();
});

test("a reload resumes, with a person's text left plain and a queued message marked", async () => {
  const server = await visitAgain();
  expect(screen.queryByText("Find tea")).toBeNull();
  await settle(() => server.socket.accept([asked(1, 1, "**a** <b>"), asked(2, 2, "Next")]));
  expect(messages()).toEqual(["user: **a** <b>", "user: Next"]);
  expect(screen.getByText("Waiting for its turn").parentElement?.textContent).toContain("Next");
});

test("Enter sends, but not with Shift, amid a composition or with nothing written", async () => {
  const server = await visit();
  type("  ");
  await enter();
  type("日本");
  for (const modifiers of [{ shiftKey: true }, { isComposing: true }, { keyCode: 229 }])
    await enter(modifiers);
  expect(messages()).toEqual([]);
  await enter();
  expect(server.calls("/messages")).toMatchObject([{ body: { text: "日本" } }]);
  expect(field().value).toBe("");
});

test("text over the limit is kept and explained, and an emoji counts once", async () => {
  const server = await visit();
  type("🙂".repeat(16_002));
  await enter();
  expect(screen.getByText(/Too long by 2 characters/).id).toBe(field().getAttribute("aria-describedby"));
  expect([...field().value]).toHaveLength(16_002);
  type("🙂".repeat(16_000));
  await enter();
  expect(server.calls("/messages")).toHaveLength(1);
});

test("a refused message says why, and Edit returns it without losing newer writing", async () => {
  const server = await visit();
  server.script("/messages", problem(422, "That cannot be stored."));
  type("First");
  await enter();
  expect(screen.getByRole("alert").textContent).toBe("Not sent. That cannot be stored.");
  type("Second");
  await press("Edit");
  expect(field().value).toBe("First\n\nSecond");
  expect(messages()).toEqual([]);
});

test("Stop cancels the turn, and Cancel plan the plan", async () => {
  const server = await visitAgain();
  await settle(() => server.socket.accept([asked(1, 1, "Go")], [plan()]));
  await press("Stop");
  expect(server.calls("/conversations/old/cancel")).toMatchObject([{ bearer: "Bearer old-token" }]);

  server.script("/plans/p1/cancel", Response.json(plan({ version: 2, badge: "Cancelled", actions: [] })));
  await press("Cancel plan");
  expect(screen.getByTestId("badge").textContent).toBe("Cancelled");
  expect(document.activeElement).toBe(field());
});

test("New conversation forgets the old one", async () => {
  const server = await visitAgain();
  await settle(() => server.socket.accept([asked(1, 1, "Go")]));
  await press("New conversation");
  expect([messages(), localStorage.length, server.socket.closed]).toEqual([[], 0, true]);
});

test("a refused token is explained until dismissed", async () => {
  const server = await visitAgain();
  await settle(() => server.socket.drop(4401));
  expect(screen.getByRole("alert").textContent).toContain("no longer available");
  await press("Dismiss");
  expect(screen.queryByRole("alert")).toBeNull();
});

test.each([
  ["#key=pk&agent=gone", "No such agent."],
  ["#key=pk…&agent=research", "This chat is not available"],
  ["#agent=research", "#key=KEY&agent=AGENT"],
  ["#key=pk&agent=", "#key=KEY&agent=AGENT"],
])("%s is explained, and offers nowhere to write", async (hash, explanation) => {
  const server = new Server();
  server.script("/agents/gone", problem(404, "No such agent."));
  await visit(server, hash);
  expect(screen.getByRole("alert").textContent).toContain(explanation);
  expect(screen.queryByRole("textbox")).toBeNull();
});

test("a new address replaces the chat, in its language", async () => {
  const server = await visitAgain();
  history.replaceState(null, "", "#key=pk&agent=desk&locale=de-CH");
  await settle(() => dispatchEvent(new Event("hashchange")));
  expect(server.socket.closed).toBe(true);
  type("Hallo");
  await press("Senden");
  expect(server.calls("/conversations")).toMatchObject([{ body: { agent: "desk", locale: "de-CH" } }]);
});
