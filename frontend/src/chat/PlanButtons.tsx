// A button for each of a plan's actions, and the box that Revise opens in their place.
import { type FormEvent, useEffect, useRef, useState } from "react";
import type { PlanAction } from "../client";
import { useStrings } from "./strings";

interface Props {
  actions: PlanAction[];
  revision: number;
  busy: boolean;
  /** Says why a revision needs no words. Without it, words are required. */
  optionalHint?: string;
  /** Resolves to whether the action was taken. */
  onAct(action: PlanAction, text?: string): Promise<boolean>;
}

export function PlanButtons({ actions, revision, busy, optionalHint, onAct }: Props) {
  const strings = useStrings();
  const [box, setBox] = useState<{ open: boolean; revision: number }>();
  const [text, setText] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const opener = useRef<HTMLButtonElement>(null);

  // The pressed button has just been replaced, and the keyboard's focus would be lost with it.
  useEffect(() => {
    if (box) (box.open ? field : opener).current?.focus();
  }, [box]);

  async function revise(event: FormEvent) {
    event.preventDefault();
    if (!(await onAct("revise", text.trim()))) return;
    setBox(undefined);
    setText("");
  }

  // Words written about one revision must not be sent about the next unawares.
  if (box?.open && box.revision === revision && actions.includes("revise")) {
    return (
      <form className="pl-revise" onSubmit={revise}>
        <label>
          {strings.reviseQuestion}
          <textarea
            ref={field}
            rows={3}
            dir="auto"
            value={text}
            placeholder={optionalHint}
            onChange={({ target }) => setText(target.value)}
          />
        </label>
        <div className="pl-plan-buttons">
          <button
            type="submit"
            className="pl-button pl-primary"
            disabled={busy || !(text.trim() || optionalHint)}
          >
            {strings.sendRevision}
          </button>
          <button type="button" className="pl-button" onClick={() => setBox({ open: false, revision })}>
            {strings.goBack}
          </button>
        </div>
      </form>
    );
  }
  if (actions.length === 0) return null;
  return (
    <div className="pl-plan-buttons">
      {actions.map((action) => (
        <button
          key={action}
          ref={action === "revise" ? opener : undefined}
          type="button"
          className={action === "execute" || action === "resume" ? "pl-button pl-primary" : "pl-button"}
          disabled={busy}
          onClick={() => (action === "revise" ? setBox({ open: true, revision }) : onAct(action))}
        >
          {strings.action[action]}
        </button>
      ))}
    </div>
  );
}
