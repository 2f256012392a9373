// Reviewing a plan in the workspace, by button and by typed reply.
import { fireEvent, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { placeSteps } from "../src/flow/layout";
import { stepsOf } from "../src/workspace/plan/steps";
import { cell, inReview, openProject, projectServer, write } from "./project";
import { elapse, problem } from "./server";
import { press, settle } from "./visiting";

test("Execute warns of notes, then approves the revision seen, in the chat's name", async () => {
  const server = await openProject(projectServer(), [inReview({ revision: 3 }, { note: "Use medians" })]);
  server.script("/verdict", problem(409, "The plan has changed."));
  await press("Execute");
  expect(server.calls("/verdict")).toEqual([]);
  await press("Execute anyway");
  expect(server.calls("/verdict")).toMatchObject([
    { bearer: "Bearer chat-token", body: { verdict: "execute", revision: 3 } },
  ]);
  expect(screen.getByRole("alert").textContent).toBe("The plan has changed.");
});

test("a warning about one revision cannot approve the next", async () => {
  const server = await openProject(projectServer(), [inReview({}, { note: "Use medians" })]);
  await press("Execute");
  await settle(() => server.socket.push({ type: "plan", plan: inReview({ version: 2, revision: 2 }) }));
  expect(screen.queryByRole("button", { name: "Execute anyway" })).toBeNull();
});

test("a revision without notes needs words", async () => {
  const server = await openProject(projectServer(), [inReview()]);
  server.answers.set(
    "/verdict",
    inReview({ version: 2, stage: "drafting", badge: "Drafting plan", actions: [] }),
  );
  await press("Revise");
  await press("Send revision");
  write("What should change?", "Add a chart");
  await press("Send revision");
  expect(server.calls("/verdict").map(({ body }) => body)).toEqual([
    { verdict: "revise", revision: 1, text: "Add a chart" },
  ]);
  expect(screen.getByTestId("badge").textContent).toBe("Drafting plan");
});

test("a message that is sent again still names the revision seen at first", async () => {
  const server = await openProject(projectServer(), [inReview()]);
  server.script("/messages", new Error("offline"));
  fireEvent.click(screen.getByRole("switch", { name: "Plan" }));
  write("Message", "go ahead");
  await press("Send");
  await settle(() => server.socket.push({ type: "plan", plan: inReview({ version: 2, revision: 2 }) }));
  await elapse(1000);
  const body = { plan: true, reviewing: { plan: "p1", revision: 1 } };
  expect(server.calls("/messages")).toMatchObject([{ body }, { body }]);
});

test.each([
  ["notebook", undefined],
  ["p1", { plan: "p1", revision: 1 }],
])("with the tab %s open, a reply to another chat's plan reviews %j", async (tab, reviewing) => {
  const server = await openProject(projectServer(), [inReview({ steps: [] }, { conversation: "c2" })], tab);
  write("Message", "go ahead");
  await press("Send");
  expect(server.calls("/messages").map(({ body }) => body.reviewing)).toEqual([reviewing]);
});

test("a colleague's new plan takes over neither the canvas nor what is being typed", async () => {
  const server = await openProject();
  write("Message", "Plot the sales");
  const plan = inReview({ steps: [] }, { conversation: "c2" });
  await settle(() => server.socket.push({ type: "plan", plan }));
  await press("Send");
  await press("Open plan");
  expect(screen.getByText(/You are replying to “Suppliers”/)).toBeTruthy();
  await press("Ask something else");
  write("Message", "And the costs");
  await press("Send");
  expect(server.calls("/messages").map(({ body }) => body.reviewing)).toEqual([undefined, undefined]);
});

test("a plan's tab opens when it reaches review, but not on a reload", async () => {
  const selected = () => screen.getByRole("tab", { selected: true }).textContent;
  const server = await openProject(projectServer(), [inReview(), inReview({ id: "p2", stage: "drafting" })]);
  expect(selected()).toBe("Notebook");
  const plan = inReview({ id: "p2", version: 2, title: "Churn", steps: [] });
  await settle(() => server.socket.push({ type: "plan", plan }));
  expect(selected()).toBe("Churn");
});

test("a refused socket comes back with a new token", async () => {
  const server = await openProject();
  server.answers.set("/token", { id: "c1", token: "newer" });
  await settle(() => server.socket.drop(4401));
  await elapse(1000);
  await settle(() => server.socket.accept());
  expect(server.socket.sent).toEqual([{ type: "hello", token: "newer", after: 0 }]);
});

test("a node follows its own cell when that is run by hand", () => {
  const status = (plan: string) =>
    stepsOf(inReview(), [cell({ plan, step: "a", status: "running" })])[0]?.status;
  expect([status("p1"), status("p2")]).toEqual(["running", "pending"]);
});

test("a step is placed below the one that it needs, whatever its name", () => {
  const [first, second] = placeSteps([
    { id: "constructor", needs: [] },
    { id: "b", needs: ["constructor"] },
  ]);
  expect(second?.y).toBeGreaterThan(first?.y ?? Number.NaN);
});
