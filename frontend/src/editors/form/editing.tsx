// What both editors do around their forms: track unsaved changes, save, and report a refusal or a clash.
import { type ReactNode, useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import type { Answer, Problem } from "../../client/api";
import { explain } from "../../workspace/calls";
import type { Call } from "../site";
import { Spot, valueAt } from "./spot";

export function useEditing<Saved, Value>(call: Call, first: Saved, editablePart: (saved: Saved) => Value) {
  const [saved, setSaved] = useState(first);
  const [value, setValue] = useState(() => editablePart(first));
  const [problem, setProblem] = useState<Problem | null>(null);
  const [theirs, setTheirs] = useState<Saved | null>(null);
  const [busy, setBusy] = useState(false);
  const [edits, setEdits] = useState(0);
  const dirty = JSON.stringify(value) !== JSON.stringify(editablePart(saved));

  useEffect(() => {
    const warn = (event: Event) => event.preventDefault();
    if (dirty) addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [dirty]);

  function edit(next: Value) {
    setValue(next);
    setEdits(edits + 1);
    // A fault is about what was sent, and goes once that is changed.
    if (!problem?.faults?.length) return;
    const faults = problem.faults.filter(({ place }) => valueAt(next, place) === valueAt(value, place));
    if (faults.length < problem.faults.length) setProblem(faults.length ? { ...problem, faults } : null);
  }

  function settle(next: Saved) {
    setSaved(next);
    setProblem(null);
    setTheirs(null);
  }

  /** Unless `keep` is set, the form takes what the server stored, but never over what was typed since. */
  async function submit(request: Promise<Answer<Saved>>, keep = false) {
    setBusy(true);
    setProblem(null);
    const answer = await request;
    if (answer.problem) {
      const latest = answer.problem.status === 409 ? await call<Saved>("saved/") : null;
      setTheirs(latest && !latest.problem ? latest.value : null);
      setProblem(answer.problem);
    } else {
      settle(answer.value);
      if (!keep) setValue((now) => (now === value ? editablePart(answer.value) : now));
    }
    setBusy(false);
  }

  const clash = theirs && {
    theirs,
    keepMine: () => settle(theirs),
    takeTheirs() {
      settle(theirs);
      edit(editablePart(theirs));
    },
  };
  return { saved, spot: new Spot(value, edit), edits, dirty, busy, problem, clash, submit };
}

/** Asks the server about `value` shortly after each change, and drops any answer that is overtaken. */
export function useChecked<T>(call: Call, path: string, value: object, first: T) {
  const [state, setState] = useState<{ value: T; problem?: Problem }>({ value: first });
  const opened = useRef(value);
  const changed = useRef(false);
  useEffect(() => {
    changed.current ||= value !== opened.current;
    if (!changed.current) return;
    let overtaken = false;
    const timer = setTimeout(async () => {
      const answer = await call<T>(path, value);
      if (!overtaken)
        setState((last) => (answer.problem ? { value: last.value, problem: answer.problem } : answer));
    }, 150);
    return () => {
      overtaken = true;
      clearTimeout(timer);
    };
  }, [call, path, value]);
  return state;
}

export function InHeader({ children }: { children: ReactNode }) {
  const header = document.getElementById("editor-actions");
  return header && createPortal(children, header);
}

interface RefusalProps {
  problem: Problem;
  clash: { keepMine(): void; takeTheirs(): void } | null;
  /** Where the other editor's changes can be seen. */
  theirs: string;
}

export function Refusal({ problem, clash, theirs }: RefusalProps) {
  const note = useRef<HTMLDivElement>(null);
  useEffect(() => {
    note.current?.focus();
  }, []);
  return (
    <div ref={note} tabIndex={-1} role="alert" className="site-note site-bad site-stack">
      <p>
        <strong>Nothing was saved.</strong> {!problem.faults?.length && explain(problem)}
      </p>
      {problem.faults?.map(({ place, detail }) => (
        <p key={place + detail}>
          {place &&
            `${place.replace(/\[(\d+)\]/g, (_, index) => ` ${Number(index) + 1}`).replaceAll(".", " › ")}: `}
          {detail}
        </p>
      ))}
      {clash && (
        <div className="site-row">
          <a className="site-link" href={theirs} target="_blank" rel="noreferrer">
            See their work
          </a>
          <button type="button" className="site-button" onClick={clash.takeTheirs}>
            Take theirs and drop mine
          </button>
          <button type="button" className="site-button" onClick={clash.keepMine}>
            Keep mine, to save over theirs
          </button>
        </div>
      )}
    </div>
  );
}
