// The notebook's tab: its toolbar and its cells.
import { useEffect, useState } from "react";
import { Drafts, type Project, type Scope } from "../../client/project";
import { Confirm } from "../Confirm";
import { useAttempt, useStore } from "../calls";
import { Button, FileButton } from "../controls";
import { saveAs } from "../download";
import { Empty, Fault } from "../states";
import { Cell } from "./Cell";

const KERNEL = { off: "Kernel off", idle: "Kernel idle", busy: "Kernel busy" };

export function Notebook({ project, hidden }: { project: Project; hidden: boolean }) {
  const { name, cells, kernel, activity } = useStore(project.store).notebook;
  const [drafts] = useState(() => new Drafts(project));
  const work = useAttempt();
  const [added, setAdded] = useState<string>();
  const [incoming, setIncoming] = useState<File>();

  useEffect(() => {
    const warn = (event: Event) => drafts.unsaved && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => {
      removeEventListener("beforeunload", warn);
      void drafts.save();
    };
  }, [drafts]);

  async function saved(cell?: string) {
    const whole = await drafts.save(cell);
    if (!whole) work.setFault("An edit could not be saved. Settle it at its cell, then try again.");
    return whole;
  }

  async function run(scope: Scope) {
    if (await saved(scope.scope === "one" ? scope.cell : undefined)) await work.attempt(project.run(scope));
  }

  async function add(type: "code" | "markdown", after: string | null) {
    setAdded((await work.attempt(project.addCell(type, after)))?.id);
  }

  async function exportNotebook() {
    const blob = (await saved()) && (await work.attempt(project.exportNotebook()));
    if (blob) saveAs(blob, `${name}.ipynb`);
  }

  function importNotebook(file: File) {
    void work.attempt(project.importNotebook(file));
  }

  return (
    <div className="ws-sheet" hidden={hidden}>
      <div className="ws-toolbar">
        <Button
          icon="play"
          disabled={!cells.some(({ type }) => type === "code")}
          onClick={() => run({ scope: "all" })}
        >
          Run all
        </Button>
        <Button
          icon="stop"
          disabled={kernel !== "busy" && !activity}
          onClick={() => work.attempt(project.interrupt())}
        >
          Interrupt
        </Button>
        <Button icon="restart" onClick={() => work.attempt(project.restart())}>
          Restart
        </Button>
        <p className="ws-kernel" data-testid="kernel" data-state={kernel}>
          {KERNEL[kernel]}
        </p>
        <FileButton
          label="Import notebook"
          accept=".ipynb"
          onFiles={([file]) => file && (cells.length > 0 ? setIncoming(file) : importNotebook(file))}
        />
        <Button icon="down" onClick={exportNotebook}>
          Export
        </Button>
      </div>
      {incoming && (
        <Confirm
          question={`Importing ${incoming.name} replaces every cell of this notebook.`}
          yes="Replace cells"
          onYes={() => importNotebook(incoming)}
          onClose={() => setIncoming(undefined)}
        />
      )}
      <Fault {...work} />
      <div className="ws-scroll">
        <div className="ws-cells">
          {cells.length === 0 && (
            <Empty icon="notebook" title="The notebook is empty">
              Ask the agent in the chat, import a notebook, or write the first cell yourself.
            </Empty>
          )}
          {cells.map((cell) => (
            <Cell
              key={cell.id}
              project={project}
              drafts={drafts}
              cell={cell}
              fresh={cell.id === added}
              onRun={(scope) => run({ scope, cell: cell.id })}
              onInsert={() => add("code", cell.id)}
              onDelete={() => work.attempt(project.deleteCell(cell.id))}
            />
          ))}
          <div className="ws-buttons">
            <Button icon="plus" onClick={() => add("code", null)}>
              Add code cell
            </Button>
            <Button icon="plus" onClick={() => add("markdown", null)}>
              Add text cell
            </Button>
          </div>
        </div>
      </div>
    </div>
  );
}
