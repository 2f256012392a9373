// The project's files: upload, download and delete.
import { useCallback, useState } from "react";
import { Icon } from "../chat/Icon";
import type { Answer } from "../client/api";
import { PROJECT_FILE_LIMIT_MB, type Project, type ProjectFile } from "../client/project";
import { Confirm } from "./Confirm";
import { explain, useAttempt, useLoaded, useStore } from "./calls";
import { FileButton, IconButton } from "./controls";
import { saveAs } from "./download";
import { Awaited, Empty, Fault } from "./states";

export function Files({ project }: { project: Project }) {
  const { runs } = useStore(project.store).notebook;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a run may have written files.
  const listed = useLoaded(useCallback(() => project.files(), [project, runs]));
  const files = listed.value?.results;
  const work = useAttempt();
  const [asking, setAsking] = useState<{ question: string; yes: string; onYes(): void } | null>(null);

  async function change(call: Promise<Answer<unknown>>) {
    await work.attempt(call);
    await listed.reload();
  }

  async function choose(chosen: File[]) {
    // The list on screen may be older than a colleague's upload.
    const present = await work.attempt(project.files());
    if (!present) return;
    const taken = chosen
      .map(({ name }) => name)
      .filter((name) => present.results.some(({ path }) => path === name));
    const onYes = () => change(uploadAll(project, chosen));
    if (taken.length === 0) return onYes();
    setAsking({
      question: `The project already has ${taken.join(", ")}. Overwrite?`,
      yes: "Overwrite",
      onYes,
    });
  }

  async function download({ path }: ProjectFile) {
    const blob = await work.attempt(project.download(path));
    if (blob) saveAs(blob, path.slice(path.lastIndexOf("/") + 1));
  }

  function remove({ path }: ProjectFile) {
    setAsking({
      question: `Delete ${path} for good?`,
      yes: "Delete",
      onYes: () => change(project.deleteFile(path)),
    });
  }

  return (
    <div className="ws-sheet">
      <div className="ws-toolbar">
        <FileButton label="Upload files" multiple onFiles={choose} />
        <p className="ws-muted" role="status">
          {work.busy ? "Working…" : `Up to ${PROJECT_FILE_LIMIT_MB} MB each`}
        </p>
      </div>
      {asking && <Confirm {...asking} onClose={() => setAsking(null)} />}
      <Fault {...work} />
      {!files ? (
        <Awaited failure="The files did not load" {...listed} />
      ) : files.length === 0 ? (
        <Empty icon="file" title="No files yet">
          Upload CSV or Excel files to analyse. What cells write appears here too.
        </Empty>
      ) : (
        <div className="ws-scroll">
          <ul className="ws-rows">
            {files.map((file) => (
              <li key={file.path} data-testid="file">
                <Icon name="file" />
                <span className="ws-grow">{file.path}</span>
                <span className="ws-muted">{sizeOf(file)}</span>
                <IconButton icon="down" label={`Download ${file.path}`} onClick={() => download(file)} />
                <IconButton icon="bin" label={`Delete ${file.path}`} onClick={() => remove(file)} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </div>
  );
}

/** One refused file does not hold up the others. */
async function uploadAll(project: Project, files: File[]): Promise<Answer<null>> {
  const faults: string[] = [];
  let status = 0;
  for (const file of files) {
    const { problem } = await project.upload(file);
    if (!problem) continue;
    status = problem.status;
    faults.push(`${file.name} was not uploaded. ${explain(problem)}`);
  }
  return faults.length > 0 ? { problem: { status, detail: faults.join(" ") } } : { value: null };
}

function sizeOf({ size }: ProjectFile): string {
  if (size < 2 ** 10) return `${size} B`;
  return size < 2 ** 20 ? `${Math.round(size / 2 ** 10)} KB` : `${(size / 2 ** 20).toFixed(1)} MB`;
}
