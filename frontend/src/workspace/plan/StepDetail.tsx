// An opened node: its description, its code sketch and the reviewer's note.
import { type FormEvent, useState } from "react";
import type { PlanView } from "../../client";
import type { ProjectChat } from "../../client/project";
import { useAttempt } from "../calls";
import { Button, IconButton } from "../controls";
import { useBorrowedFocus } from "../focus";
import { Fault } from "../states";
import type { Step } from "./steps";

interface Props {
  plan: PlanView;
  step: Step;
  chat: ProjectChat;
  onClose(): void;
}

export function StepDetail({ plan, step, chat, onClose }: Props) {
  const panel = useBorrowedFocus();
  const saving = useAttempt();
  const [typed, setTyped] = useState<string | null>(null);
  const note = step.node?.note ?? "";

  async function save(event: FormEvent) {
    event.preventDefault();
    const saved = await saving.attempt(chat.note(plan, step.id, (typed ?? note).trim()));
    if (saved) setTyped((now) => (now === typed ? null : now));
  }

  return (
    <section
      ref={panel}
      className="ws-detail"
      aria-label={`Step ${step.number}`}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && onClose()}
    >
      <header>
        <h3>
          {step.number}. {step.title}
        </h3>
        <IconButton icon="close" label="Close step" onClick={onClose} />
      </header>
      {step.node?.description && <p className="pl-plain">{step.node.description}</p>}
      {step.note && <p className="ws-remark">{step.note}</p>}
      {step.node?.sketch && <pre className="ws-code">{step.node.sketch}</pre>}
      {plan.stage === "review" ? (
        <form className="ws-form" onSubmit={save}>
          <textarea
            className="ws-input"
            rows={2}
            dir="auto"
            aria-label="Note"
            placeholder="Add a note for the next revision"
            value={typed ?? note}
            onChange={({ target }) => setTyped(target.value)}
          />
          <div className="ws-buttons">
            <Button type="submit" disabled={typed === null || saving.busy}>
              Save note
            </Button>
            <span className="ws-muted" role="status">
              {typed === null && note && "Saved for the next revision"}
            </span>
          </div>
        </form>
      ) : (
        note && <p className="ws-remark">Note: {note}</p>
      )}
      <Fault {...saving} />
    </section>
  );
}
