// One cell: its source, what can be done with it, and what came of its last run.
import { useEffect, useState, useSyncExternalStore } from "react";
import { Icon, type IconName } from "../../chat/Icon";
import { Markdown } from "../../chat/Markdown";
import type { CellView } from "../../client";
import type { Drafts, Project } from "../../client/project";
import { Confirm } from "../Confirm";
import { explain } from "../calls";
import { Button, IconButton } from "../controls";
import { Diff } from "./Diff";
import { Editor } from "./Editor";
import { Outputs } from "./Outputs";

const STATUS: Record<CellView["status"], [IconName, string] | null> = {
  idle: null,
  queued: ["clock", "Queued"],
  running: ["running", "Running"],
  repairing: ["running", "Repairing"],
  done: ["done", "Done"],
  failed: ["failed", "Failed"],
  skipped: ["skipped", "Skipped"],
};

interface Props {
  project: Project;
  drafts: Drafts;
  cell: CellView;
  /** The person has just added it, and wants to write in it. */
  fresh: boolean;
  onRun(scope: "one" | "from"): void;
  onInsert(): void;
  onDelete(): void;
}

export function Cell({ project, drafts, cell, fresh, onRun, onInsert, onDelete }: Props) {
  const draft = useSyncExternalStore(drafts.store.subscribe, () => drafts.store.get()[cell.id]);
  const [editing, setEditing] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const source = draft?.source ?? cell.source;
  const rendered = cell.type === "markdown" && !editing && !draft && source.trim() !== "";
  const status = STATUS[cell.status];

  useEffect(() => {
    if (fresh) setEditing(true);
  }, [fresh]);

  function finish() {
    setEditing(false);
    void drafts.save(cell.id);
  }

  return (
    <div
      className="ws-cell"
      data-testid="cell"
      data-type={cell.type}
      data-status={cell.status}
      data-rendered={rendered}
    >
      <div className="ws-cell-head">
        <span className="ws-count">{cell.type === "code" ? `[${cell.count ?? " "}]` : "Text"}</span>
        {status && (
          <span className="ws-cell-status">
            <Icon name={status[0]} />
            {status[1]}
          </span>
        )}
        <span className="ws-grow">{draft && "Not saved yet"}</span>
        {cell.type === "code" && (
          <>
            <IconButton icon="play" label="Run cell" onClick={() => onRun("one")} />
            <IconButton icon="onward" label="Run from here" onClick={() => onRun("from")} />
          </>
        )}
        {cell.type === "markdown" && !rendered && (
          <IconButton icon="tick" label="Show text" onClick={finish} />
        )}
        {rendered && <IconButton icon="pencil" label="Edit text" onClick={() => setEditing(true)} />}
        <IconButton icon="plus" label="Insert cell below" onClick={onInsert} />
        <IconButton
          icon="bin"
          label="Delete cell"
          onClick={source.trim() ? () => setDeleting(true) : onDelete}
        />
      </div>
      {deleting && (
        <Confirm
          question="Delete this cell for good?"
          yes="Delete"
          onYes={onDelete}
          onClose={() => setDeleting(false)}
        />
      )}
      {rendered ? (
        <Markdown text={source} />
      ) : (
        <Editor
          source={source}
          code={cell.type === "code"}
          focused={editing}
          onChange={(text) => drafts.write(cell, text)}
          onEnter={() => setEditing(true)}
          onLeave={() => drafts.save(cell.id)}
          onRun={cell.type === "code" ? () => onRun("one") : finish}
        />
      )}
      {draft?.problem &&
        (draft.edits === cell.edits ? (
          <div className="ws-confirm" role="alert">
            <p>Your edit is not saved. {explain(draft.problem)}</p>
            <Button onClick={() => drafts.save(cell.id)}>Try again</Button>
          </div>
        ) : (
          <div className="ws-confirm" role="alert">
            <p>Someone else changed this cell. Your text is kept above, but not saved. Theirs is:</p>
            <pre className="ws-code">{cell.source}</pre>
            <div className="ws-buttons">
              <Button onClick={() => drafts.overwrite(cell)}>Keep mine</Button>
              <Button onClick={() => drafts.drop(cell.id)}>Use theirs</Button>
            </div>
          </div>
        ))}
      {cell.note && <p className="ws-remark">{cell.note}</p>}
      {cell.diff && <Diff diff={cell.diff} />}
      {cell.run && <Outputs key={cell.run} project={project} run={cell.run} status={cell.status} />}
    </div>
  );
}
