// Folding frames into a transcript, and grouping it by turn.
import { expect, test } from "vitest";
import { groupByTurn, type Message, type PlanView, type ServerFrame } from "../src/client";
import { applyFrame, EMPTY_TRANSCRIPT } from "../src/client/transcript";
import { asked, plan, replied } from "./examples";

const after = (...frames: ServerFrame[]) => frames.reduce(applyFrame, EMPTY_TRANSCRIPT);
const said = (message: Message): ServerFrame => ({ type: "message", message });
const shown = (view: PlanView): ServerFrame => ({ type: "plan", plan: view });
const delta = (index: number, text: string): ServerFrame => ({ type: "delta", turn: 1, index, text });

test("a message that is already there is ignored", () => {
  const messages = [asked(1, 1, "Hi"), replied(2, 1, "Hello")];
  const snapshot: ServerFrame = { type: "snapshot", messages, plans: [], cards: [] };
  expect(after(said(asked(1, 1, "Hi")), snapshot, said(replied(2, 1, "Hello"))).messages).toEqual(messages);
});

test("a plan's view is replaced only by a higher version", () => {
  const views = [plan(), plan({ version: 3, badge: "New" }), plan({ version: 2 }), plan({ version: 3 })];
  expect(after(...views.map(shown)).plans).toEqual([views[1]]);
});

test.each([
  ["join in order", [delta(0, "a"), delta(1, "b"), delta(2, "c")], "abc"],
  ["that repeat are ignored", [delta(0, "a"), delta(1, "b"), delta(1, "b")], "ab"],
  ["after a gap are ignored", [delta(0, "a"), delta(2, "c"), delta(3, "d")], "a"],
  ["whose start was missed are ignored", [delta(4, "e")], undefined],
  ["start over at 0", [delta(0, "a"), delta(1, "b"), delta(0, "x"), delta(1, "y")], "xy"],
  ["give way to the reply", [delta(0, "a"), said(replied(2, 1, "All"))], undefined],
  ["after the reply are ignored", [said(replied(2, 1, "All")), delta(0, "a")], undefined],
])("deltas %s", (_, frames, text) => {
  expect(after(...frames).streams[1]?.text).toBe(text);
});

test("a reply joins its own turn, and only the first open turn is working", () => {
  const messages = [asked(1, 1, "A"), asked(2, 2, "B"), asked(3, 3, "C"), replied(4, 1, "a")];
  expect(groupByTurn(after(...messages.map(said)), [])).toMatchObject([
    { request: "A", reply: "a", phase: "answered" },
    { request: "B", reply: null, phase: "working" },
    { request: "C", reply: null, phase: "waiting" },
  ]);
});

test("a plan submitted without a message takes its place among the turns", () => {
  const transcript = after(said(asked(1, 10, "Later")), shown(plan({ turn: 9 })));
  expect(groupByTurn(transcript, [])).toMatchObject([
    { request: null, plans: [{ id: "p1" }], phase: "working" },
    { request: "Later", plans: [], phase: "waiting" },
  ]);
});
