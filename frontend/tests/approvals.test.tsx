// Approvals as a person sees and answers them, over the real client.
import { fireEvent, screen, within } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Card, PlanView } from "../src/client";
import { asked, card, guided, plan, step } from "./examples";
import { settle, visitAgain } from "./visiting";

const WAITING = step({ status: "waiting" });

const approval = (change: Partial<Card> = {}) =>
  card({ kind: "approval", title: "Order tea?", fields: [], audience: "user", payload: {}, ...change });
const texts = (role: string) => screen.getAllByRole(role).map(({ textContent }) => textContent);

async function open(cards: Card[], plans: PlanView[] = []) {
  const server = await visitAgain();
  await settle(() => server.socket.accept([asked(1, 1, "Buy tea")], plans, cards));
  return server;
}

test("the whole payload is shown as text, and a long value can be scrolled by keyboard", async () => {
  const body = "Dear supplier, ".repeat(200);
  const payload = {
    tool: "<b>order</b>",
    arguments: { to: ["a", "b"], rush: false, cc: null, note: "", tags: [], body },
  };
  await open([approval({ payload })]);
  expect(texts("term")).toEqual(["tool", "arguments", "to", "1", "2", "rush", "cc", "note", "tags", "body"]);
  expect(texts("definition")).toEqual(
    expect.arrayContaining(["<b>order</b>", "a", "b", "false", "null", '""', "[]", body]),
  );
  expect(screen.getByRole("group", { name: "body" }).tabIndex).toBe(0);
});

test.each([
  ["Approve", true],
  ["Deny", false],
])("%s answers only its own card", async (name, accept) => {
  const server = await open([approval(), approval({ id: "k2", title: "Pay?" })]);
  const paying = within(screen.getByRole("form", { name: "Pay?" }));
  await settle(() => fireEvent.click(paying.getByRole("button", { name })));
  expect(server.calls("/cards/k2").map(({ body }) => body)).toEqual([{ accept }]);
  expect(server.calls("/cards/k1")).toEqual([]);
});

test("an approval for staff says so, and has no buttons", async () => {
  await open([approval({ audience: "staff", payload: null })], [plan({ steps: [WAITING] })]);
  const shown = screen.getByTestId("card");
  expect(shown.textContent).toBe("Order tea?Waiting for the team’s approval");
  expect(within(shown).queryByRole("button")).toBeNull();
  expect(screen.getByTestId("step").textContent).toBe("Waiting for approval: Findlookup");
});

test.each([
  ["no plan in sight", [], false],
  ["a plan that only waits", [plan({ steps: [WAITING, step({ id: "b", needs: ["a"] })] })], false],
  ["another branch running", [plan({ steps: [WAITING, step({ id: "b", status: "running" })] })], true],
  ["a plan that this turn does not wait for", [guided({ steps: [WAITING] })], true],
])("with an approval open and %s, Stop stays and Thinking follows the work", async (_, plans, thinking) => {
  const server = await open([approval()], plans);
  expect(screen.queryByTestId("thinking") !== null).toBe(thinking);
  expect(texts("button")).toContain("Stop");
  await settle(() => server.socket.push({ type: "cards", cards: [] }));
  expect(screen.getByTestId("thinking").textContent).toBe("Thinking…");
});
