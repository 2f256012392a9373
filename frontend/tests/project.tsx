// Opens the workspace on a project, over a scripted server.
import { fireEvent, render, screen } from "@testing-library/react";
import type { CellView, NotebookView, PlanView } from "../src/client";
import { Workspace } from "../src/workspace/Workspace";
import { plan, step } from "./examples";
import { Server } from "./server";
import { settle } from "./visiting";

export const IDENTITY = {
  person: { email: "ada@example.test", name: "Ada" },
  tenant: "acme",
  tenants: ["acme"],
  agents: [{ slug: "analyst", title: "Analyst" }],
  token: "person-token",
  csrf: "csrf",
};

export function cell(change: Partial<CellView> = {}): CellView {
  const unrun = { status: "idle", note: null, run: null, count: null, diff: null } as const;
  return {
    id: "k1",
    type: "code",
    source: "1",
    edits: 0,
    author: "person",
    plan: null,
    step: null,
    ...unrun,
    ...change,
  };
}

export function notebook(version: number, cells: CellView[] = []): NotebookView {
  return { id: "n1", version, name: "Sales", kernel: "idle", activity: null, cells, runs: 0, open_plans: [] };
}

export function inReview(
  change: Partial<PlanView> = {},
  { note = null as string | null, conversation = "c1" } = {},
) {
  const nodes = { a: { description: "Reads it", sketch: "read()", note, change: null } };
  return plan({
    kind: "notebook",
    stage: "review",
    steps: [step({ member: null })],
    actions: ["execute", "build_only", "revise", "discard"],
    document: { conversation, summary: "", datasets: [], papers: [], nodes, removed: [], holder: null },
    ...change,
  });
}

export function projectServer(cells: CellView[] = []): Server {
  const server = new Server();
  server.answers
    .set("/session", IDENTITY)
    .set("/projects/n1", notebook(1, cells))
    .set("/n1/conversations", { results: [{ id: "c1", agent: "analyst", user: "ada", title: "" }] })
    .set("/token", { id: "c1", token: "chat-token" });
  return server;
}

export async function openProject(server = projectServer(), plans: PlanView[] = [], tab = "notebook") {
  history.replaceState(null, "", `#project=n1&tab=${tab}`);
  await settle(() => render(<Workspace />));
  // The session, the project, its chats and the chat's token each wait for the one before.
  for (let round = 0; round < 4; round++) await settle();
  await settle(() => server.socket.accept([], plans));
  return server;
}

export function write(name: string, value: string) {
  const box = screen.getByRole<HTMLTextAreaElement>("textbox", { name });
  fireEvent.change(box, { target: { value } });
  return box;
}
