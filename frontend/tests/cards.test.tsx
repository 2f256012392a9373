// Offers and forms as a person answers them, over the real client.
import { fireEvent, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { Card, ItemView } from "../src/client";
import { card, field, guided, item } from "./examples";
import { problem } from "./server";
import { press, settle, visitAgain } from "./visiting";

const OFFER = card({ id: "k2", kind: "offer", title: "Shall I guide you?", fields: [] });
const NAME = item({ done: true, value: "Ada", shown: "Ada" });
const CAPITAL = field({ id: "capital", label: "Capital", type: "number" });
const SCAN = field({ id: "scan", label: "Scan", type: "file" });

const control = (label: string) => screen.getByLabelText<HTMLInputElement>(label);
const fill = (label: string, value: string) => fireEvent.change(control(label), { target: { value } });
const attach = (file: File) => fireEvent.change(control("Scan"), { target: { files: [file] } });
const faulty = (place: string, detail: string) =>
  Response.json({ code: "invalid", faults: [{ code: "unreadable", place, detail }] }, { status: 422 });

async function open(cards: Card[], checklist: ItemView[] = []) {
  const server = await visitAgain();
  await settle(() => server.socket.accept([], [guided({}, checklist)], cards));
  return { server, answers: (id = "k1") => server.calls(`/old/cards/${id}`).map(({ body }) => body) };
}

test.each([
  ["Yes, guide me", true],
  ["No, thanks", false],
])("an offer stands before the form, and %s answers it", async (button, accept) => {
  const { server, answers } = await open([card(), OFFER]);
  expect(screen.getAllByTestId("card").map(({ dataset }) => dataset.kind)).toEqual(["offer", "form"]);
  await press(button);
  expect(answers("k2")).toEqual([{ accept }]);
  await settle(() => server.socket.push({ type: "cards", cards: [] }));
  expect(screen.queryByTestId("card")).toBeNull();
});

test("ticked fields show their values, and only what changed is sent", async () => {
  const fields = [
    field(),
    CAPITAL,
    field({ id: "start", label: "Start", type: "date" }),
    field({ id: "form", label: "Legal form", type: "choice", options: ["GmbH", "UG"] }),
    field({ id: "mail", label: "Email", type: "email", optional: true }),
  ];
  const { answers } = await open(
    [card({ fields })],
    [
      NAME,
      item({ id: "capital", done: true, value: 1500.5, shown: "1.500,5" }),
      item({ id: "start", done: true, value: "2027-03-01", shown: "1. März 2027" }),
    ],
  );
  expect(fields.map(({ label }) => control(label).value)).toEqual(["Ada", "1.500,5", "2027-03-01", "", ""]);
  fill("Name", "Ada ");
  fill("Capital", " 2.000");
  fill("Legal form", "UG");
  fill("Email", "  ");
  await press("Submit");
  expect(answers()).toEqual([{ values: { capital: "2.000", form: "UG" } }]);
});

test.each([
  ["no fields", [], "Continue", { accept: true }],
  ["every field ticked", [field()], "Continue", { accept: true }],
  ["only an optional field open", [field(), { ...CAPITAL, optional: true }], "Submit", { values: {} }],
])("a form with %s goes on untouched", async (_, fields, button, answer) => {
  const { answers } = await open([card({ fields })], [NAME]);
  await press(button);
  expect(answers()).toEqual([answer]);
});

test("a blank form and a half-typed date are pointed out, not sent", async () => {
  const { answers } = await open([
    card({ fields: [field(), field({ id: "day", label: "Day", type: "date" })] }),
  ]);
  await press("Submit");
  expect(document.activeElement).toBe(control("Name"));
  fill("Name", "Ada");
  vi.spyOn(control("Day").validity, "badInput", "get").mockReturnValue(true);
  await press("Submit");
  expect(screen.getByRole("alert").textContent).toContain("whole date");
  expect(answers()).toEqual([]);
});

test("a fault shows at its field, which keeps its text and takes the focus", async () => {
  const { server } = await open([card({ fields: [field(), CAPITAL] })]);
  server.script("/k1", faulty("values.capital", "That is <b>no</b> number."));
  fill("Capital", "lots");
  await press("Submit");
  const fault = screen.getByText("That is <b>no</b> number.");
  expect(control("Capital").getAttribute("aria-describedby")).toContain(fault.id);
  expect([control("Capital").value, document.activeElement]).toEqual(["lots", control("Capital")]);
  fill("Capital", "5");
  expect(screen.queryByRole("alert")).toBeNull();
});

test.each([
  ["a closed card is ignored", problem(409, "Closed."), undefined],
  ["an outage is explained", new Error("offline"), "That did not go through. Please try again."],
  ["a fault with no field is shown", faulty("values.gone", "No such field."), "No such field."],
])("%s", async (_, reply, said) => {
  const { server } = await open([card()]);
  server.script("/k1", reply);
  fill("Name", "Ada");
  await press("Submit");
  expect([screen.queryByRole("alert")?.textContent, control("Name").value]).toEqual([said, "Ada"]);
});

test("unsent input survives new frames for its card, and stays out of the next", async () => {
  const { server } = await open([card()]);
  fill("Name", "Grace");
  await settle(() => server.socket.accept([], [guided({ version: 2 }, [NAME])], [card(), OFFER]));
  expect(control("Name").value).toBe("Grace");
  await settle(() => server.socket.push({ type: "cards", cards: [card({ id: "k3", step: "b" })] }));
  expect(control("Name").value).toBe("");
});

test("a form is disabled while it is sent, and keeps its text until the view has it", async () => {
  const { server } = await open([card()]);
  server.script("/k1", new Promise((resolve) => setTimeout(() => resolve(Response.json({})), 100)));
  fill("Name", "ada");
  await press("Submit");
  expect(control("Name").matches(":disabled")).toBe(true);
  await settle(() => vi.advanceTimersByTime(100));
  expect([control("Name").matches(":disabled"), control("Name").value]).toEqual([false, "ada"]);
  await settle(() => server.socket.push({ type: "plan", plan: guided({ version: 2 }, [NAME]) }));
  expect(control("Name").value).toBe("Ada");
});

test("a file is uploaded once, and its id is the field's value", async () => {
  const { server, answers } = await open([card({ fields: [SCAN] })]);
  const file = new File(["scan"], "a&b ü.pdf");
  server.script("/k1", new Error("offline"));
  attach(file);
  await press("Submit");
  await press("Submit");
  expect(server.calls("/files")).toMatchObject([
    { bearer: "Bearer old-token", body: { name: file.name, file } },
  ]);
  expect(answers()).toEqual([{ values: { scan: "f1" } }, { values: { scan: "f1" } }]);
});

test("a file over the limit is refused at its field without being sent", async () => {
  const { server, answers } = await open([card({ fields: [SCAN] })]);
  attach(new File([new Uint8Array(10 * 2 ** 20 + 1)], "large.pdf"));
  await press("Submit");
  expect(control("Scan").parentElement?.textContent).toContain("larger than 10 MB");
  expect([server.calls("/files"), answers()]).toEqual([[], []]);
});

test("Back acts at once, and leaving only once confirmed", async () => {
  const { answers } = await open([card({ actions: ["back", "leave"] })]);
  await press("Back");
  await press("Leave plan");
  expect(document.activeElement?.textContent).toBe("Stay");
  await press("Stay");
  expect([document.activeElement?.textContent, answers()]).toEqual(["Leave plan", [{ action: "back" }]]);
  await press("Leave plan");
  await press("Yes, leave");
  expect(answers().at(-1)).toEqual({ action: "leave" });
});
