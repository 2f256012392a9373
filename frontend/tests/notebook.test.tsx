// Editing and running the notebook by hand, and the project's files.
import { fireEvent, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { cell, IDENTITY, notebook, openProject, projectServer, write } from "./project";
import { elapse, problem } from "./server";
import { press, settle } from "./visiting";

const choose = (label: string, name: string) =>
  settle(() =>
    fireEvent.change(screen.getByLabelText(label), { target: { files: [new File(["x"], name)] } }),
  );

test("an edit is saved once, and before the cell runs", async () => {
  const server = await openProject(projectServer([cell()]));
  server.answers.set("/cells/k1", notebook(2, [cell({ source: "2", edits: 1 })]));
  fireEvent.blur(write("Cell source", "2"));
  await press("Run cell");
  expect(server.calls("").filter(({ path }) => /k1$|run$/.test(path))).toMatchObject([
    { method: "PATCH", body: { source: "2", edits: 0 } },
    { method: "POST", body: { scope: "one", cell: "k1" } },
  ]);
});

test("an edit that meets someone else's is kept, and nothing runs until the person chooses", async () => {
  const server = await openProject(projectServer([cell()]));
  const box = write("Cell source", "mine");
  await settle(() =>
    server.socket.push({ type: "notebook", notebook: notebook(2, [cell({ source: "theirs", edits: 1 })]) }),
  );
  server.script("/cells/k1", problem(409, "Changed."));
  await settle(() => fireEvent.keyDown(box, { key: "Enter", shiftKey: true }));
  expect(box.value).toBe("mine");
  expect(server.calls("/run")).toEqual([]);
  await press("Keep mine");
  expect(server.calls("/cells/k1").map(({ body }) => body.edits)).toEqual([0, 1]);
});

test("a notebook whose version does not rise is ignored", async () => {
  const server = await openProject(projectServer([cell()]));
  await settle(() => server.socket.push({ type: "notebook", notebook: notebook(1) }));
  expect(screen.getAllByTestId("cell")).toHaveLength(1);
});

test("outputs are polled while the cell runs, then fetched once more", async () => {
  const server = projectServer([cell({ status: "running", run: "r1" })]);
  server.answers.set("/r1", { outputs: [], final: false });
  await openProject(server);
  await elapse(800);
  expect(server.calls("/r1")).toHaveLength(3);
  server.answers.set("/r1", { outputs: [{ output_type: "stream", text: "42" }], final: true });
  await settle(() =>
    server.socket.push({ type: "notebook", notebook: notebook(2, [cell({ status: "done", run: "r1" })]) }),
  );
  await settle();
  await elapse(2000);
  expect(server.calls("/r1")).toHaveLength(4);
  expect(screen.getByTestId("output").textContent).toBe("42");
});

test("an expired token is renewed and the call repeated", async () => {
  const server = await openProject();
  server.answers.set("/session", { ...IDENTITY, token: "newer" });
  server.script("/restart", problem(401, "Expired."));
  await press("Restart");
  expect(server.calls("/restart").map(({ bearer }) => bearer)).toEqual([
    "Bearer person-token",
    "Bearer newer",
  ]);
});

test("a project without a chat gets one", async () => {
  const server = projectServer();
  server.script("/n1/conversations", Response.json({ results: [] }));
  await openProject(server);
  expect(server.calls("/v1/conversations")).toMatchObject([{ body: { agent: "analyst", project: "n1" } }]);
});

test("an import replaces cells only once confirmed", async () => {
  const server = await openProject(projectServer([cell()]));
  await choose("Import notebook", "old.ipynb");
  expect(server.calls("/notebook")).toEqual([]);
  await press("Replace cells");
  expect(server.calls("/notebook")).toMatchObject([{ method: "PUT" }]);
});

test("an upload overwrites a file only once confirmed", async () => {
  const server = projectServer();
  server.answers.set("/files", { results: [{ path: "a #1.csv", size: 1 }] });
  await openProject(server, [], "files");
  await choose("Upload files", "a #1.csv");
  expect(server.calls(".csv")).toEqual([]);
  await press("Overwrite");
  expect(server.calls("/files/a%20%231.csv")).toMatchObject([{ method: "PUT" }]);
});
