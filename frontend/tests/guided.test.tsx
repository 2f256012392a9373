// Guided plans in the dock and in the transcript.
import { screen, within } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { PlanView } from "../src/client";
import { asked, guided, item, replied } from "./examples";
import { press, settle, visitAgain } from "./visiting";

const stop = () => screen.queryByRole("button", { name: "Stop" });
const places = () =>
  screen
    .getAllByTestId("plan")
    .map((each) => `${each.dataset.stage} ${each.closest(".pl-dock") ? "docked" : "in transcript"}`);

async function open(...plans: PlanView[]) {
  const server = await visitAgain();
  await settle(() => server.socket.accept([asked(1, 1, "Hi"), replied(2, 1, "Hello")], plans));
  return server.socket;
}

test("a narrow dock unfolds to show each tick's value and evidence", async () => {
  await open(
    guided({}, [
      item({ done: true, shown: "Ada", evidence: "I am <i>Ada</i>", source: "message" }),
      item({ id: "city", label: "City", done: true, shown: "Ulm", evidence: "Ulm", source: "form" }),
      item({ id: "fax", label: "Fax", skipped: true }),
      item({ id: "mail", label: "Email" }),
    ]),
  );
  expect(screen.queryByRole("list", { name: "Steps" })).toBeNull();
  await press("Show steps");
  const items = within(screen.getByRole("list", { name: "Steps" })).getAllByTestId("item");
  expect(items.map((each) => [each.dataset.done, each.textContent])).toEqual([
    ["true", "Done: Name: AdaFrom your message: “I am <i>Ada</i>”"],
    ["true", "Done: City: UlmFrom the form"],
    ["false", "FaxSkipped"],
    ["false", "Pending: Email"],
  ]);
});

test("a wide chat shows the steps from the start", async () => {
  vi.spyOn(Element.prototype, "clientWidth", "get").mockReturnValue(1200);
  await open(guided());
  expect(screen.getByRole("list", { name: "Steps" }).textContent).toBe("Current step: About you");
});

test("a nested plan stands in front of its parent until it ends", async () => {
  const nested = guided({ id: "p2", parent: "p1", turn: 2, title: "Papers" });
  const socket = await open(nested, guided());
  expect(screen.getByRole("region", { name: "Papers" }).textContent).toContain("Part of “Formation”");
  expect(places()).toEqual(["running docked"]);

  await settle(() => socket.push({ type: "plan", plan: { ...nested, version: 2, stage: "complete" } }));
  expect(places()).toEqual(["running docked", "complete in transcript"]);
  expect([screen.queryByTestId("parent"), screen.queryByTestId("thinking"), stop()]).toEqual([
    null,
    null,
    null,
  ]);
});

test("a turn with no message is thought about, and can be stopped only until it is answered", async () => {
  const socket = await open(guided());
  expect(stop()).toBeNull();
  await settle(() => socket.push({ type: "plan", plan: guided({ version: 2, replying: 2 }) }));
  expect(screen.getByTestId("thinking").textContent).toBe("Thinking…");
  await settle(() => socket.push({ type: "delta", turn: 2, index: 0, text: "Next" }));
  expect([screen.getByTestId("streaming").textContent, stop()?.textContent]).toEqual(["Next", "Stop"]);
  await settle(() => socket.push({ type: "message", message: replied(3, 2, "Next, your papers.") }));
  expect([screen.getAllByTestId("message").at(-1)?.textContent, stop()]).toEqual([
    "Next, your papers.",
    null,
  ]);
});
