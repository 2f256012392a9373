// Reviewing a plan in the chat, by button and by typed reply.
import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { asked, plan, replied, step } from "./examples";
import { inReview, write } from "./project";
import { problem } from "./server";
import { press, settle, visitAgain } from "./visiting";

const IN_REVIEW = plan({
  stage: "review",
  revision: 2,
  steps: [step({})],
  actions: ["execute", "revise", "discard"],
});

async function open() {
  const server = await visitAgain();
  server.answers.set("/verdict", plan({ version: 2, revision: 2, replying: 2 }));
  await settle(() => server.socket.accept([asked(1, 1, "Buy tea"), replied(2, 1, "Shall I?")], [IN_REVIEW]));
  return server;
}

test.each([
  ["Execute", "execute"],
  ["Discard", "discard"],
])("%s gives its verdict on the revision seen", async (button, verdict) => {
  const server = await open();
  expect(screen.getByTestId("step").textContent).toBe("Pending: Findlookup");
  await press(button);
  expect(server.calls("/plans/p1/verdict").map(({ body }) => body)).toEqual([{ verdict, revision: 2 }]);
});

test("an executed plan is answered on a turn of its own, which can be stopped until then", async () => {
  const server = await open();
  const stoppable = () => screen.queryByRole("button", { name: "Stop" }) !== null;
  expect(stoppable()).toBe(false);
  await press("Execute");
  expect(stoppable()).toBe(true);
  await settle(() => server.socket.push({ type: "message", message: replied(3, 2, "Bought.") }));
  expect([screen.getAllByTestId("message").at(-1)?.textContent, stoppable()]).toEqual(["Bought.", false]);
});

test("the focus follows Revise into its box and back", async () => {
  await open();
  await press("Revise");
  expect(document.activeElement).toBe(screen.getByLabelText("What should change?"));
  await press("Go back");
  expect(document.activeElement?.textContent).toBe("Revise");
});

test.each([
  [problem(409, "The plan has changed."), "The plan has changed."],
  [new Error("offline"), "did not go through"],
])("a revision that fails says why and keeps its words", async (reply, reason) => {
  const server = await open();
  server.script("/verdict", reply);
  await press("Revise");
  write("What should change?", "Only green tea");
  await press("Send revision");
  expect(screen.getByRole("alert").textContent).toContain(reason);
  await press("Send revision");
  const body = { verdict: "revise", revision: 2, text: "Only green tea" };
  expect(server.calls("/verdict")).toMatchObject([{ body }, { body }]);
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a message names the revision only while it is in review", async () => {
  const server = await open();
  write("Message", "go ahead");
  await press("Send");
  await settle(() => server.socket.push({ type: "plan", plan: plan({ version: 2 }) }));
  write("Message", "thanks");
  await press("Send");
  expect(server.calls("/messages").map(({ body }) => body.reviewing)).toEqual([
    { plan: "p1", revision: 2 },
    undefined,
  ]);
});

test("in a project, a message names its own chat's plan and never a colleague's", async () => {
  const server = await visitAgain();
  await settle(() => server.socket.accept([], [inReview({ id: "theirs" }, { conversation: "c2" })]));
  write("Message", "Plot the sales");
  await press("Send");
  for (const conversation of ["old", "c3"]) {
    const plan = inReview({ id: `of ${conversation}` }, { conversation });
    await settle(() => server.socket.push({ type: "plan", plan }));
  }
  write("Message", "Use medians");
  await press("Send");
  expect(server.calls("/messages").map(({ body }) => body.reviewing)).toEqual([
    undefined,
    { plan: "of old", revision: 1 },
  ]);
});

test("a notebook plan shows its code and notes, which a revision needs no words to apply", async () => {
  const server = await visitAgain();
  server.answers.set("/verdict", inReview({ version: 2, stage: "drafting", actions: ["cancel"] }));
  await settle(() => server.socket.accept([], [inReview({}, { note: "Use medians", conversation: "old" })]));
  expect(screen.getByRole("group").textContent).toMatch(/Reads it.*read\(\).*Use medians/);
  expect(screen.getByTestId("plan").textContent).toContain("Only a revision applies them");
  await press("Revise");
  await press("Send revision");
  expect(server.calls("/verdict")).toMatchObject([{ body: { verdict: "revise", revision: 1, text: "" } }]);
  expect(screen.getByTestId("plan").textContent).not.toContain("Only a revision applies them");
});

test("a stalled build can be resumed", async () => {
  const server = await visitAgain();
  const stalled = inReview({ stage: "building", stalled: true, actions: ["resume", "cancel"] });
  server.answers.set("/resume", { ...stalled, version: 2, stalled: false, actions: ["cancel"] });
  await settle(() => server.socket.accept([], [stalled]));
  await press("Resume build");
  expect(server.calls("/plans/p1/resume")).toHaveLength(1);
  expect(screen.queryByRole("button", { name: "Resume build" })).toBeNull();
});
