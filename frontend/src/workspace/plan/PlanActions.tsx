// What a person can do with a plan now, as its card and its tab both offer it.
import { type FormEvent, useState } from "react";
import type { PlanView } from "../../client";
import type { ProjectChat } from "../../client/project";
import { Confirm } from "../Confirm";
import { useAttempt } from "../calls";
import { Button } from "../controls";
import { Fault } from "../states";

type Action = PlanView["actions"][number];

const LABELS: Record<Action, string> = {
  execute: "Execute",
  build_only: "Build only",
  revise: "Revise",
  discard: "Discard",
  resume: "Resume build",
  cancel: "Cancel plan",
};

export function PlanActions({ plan, chat }: { plan: PlanView; chat: ProjectChat }) {
  const acting = useAttempt();
  const [opened, setOpened] = useState<{ action: Action; revision: number } | null>(null);
  const [text, setText] = useState("");
  const notes = Object.values(plan.document?.nodes ?? {}).filter(({ note }) => note !== null).length;
  // A question asked about one revision must not approve the next.
  const asking = opened?.revision === plan.revision && plan.actions.includes(opened.action) && opened.action;
  const holder = plan.document?.holder;

  function choose(action: Action) {
    const approves = action === "execute" || action === "build_only";
    if (action === "revise" || (approves && notes > 0)) setOpened({ action, revision: plan.revision });
    else void acting.attempt(chat.act(plan, action));
  }

  async function revise(event: FormEvent) {
    event.preventDefault();
    if (!(await acting.attempt(chat.act(plan, "revise", text.trim())))) return;
    setOpened(null);
    setText("");
  }

  return (
    <div className="ws-actions">
      {holder && <p className="ws-muted">Started by {holder}</p>}
      {asking === "revise" ? (
        <form className="ws-form" onSubmit={revise}>
          <label>
            What should change?
            <textarea
              className="ws-input"
              rows={3}
              dir="auto"
              // biome-ignore lint/a11y/noAutofocus: the box replaces the button that had the focus.
              autoFocus
              value={text}
              placeholder={notes > 0 ? "Optional: your notes on the steps are sent too" : undefined}
              onChange={({ target }) => setText(target.value)}
            />
          </label>
          <div className="ws-buttons">
            <Button type="submit" tone="primary" disabled={acting.busy || (!text.trim() && notes === 0)}>
              Send revision
            </Button>
            <Button onClick={() => setOpened(null)}>Go back</Button>
          </div>
        </form>
      ) : (
        plan.actions.length > 0 && (
          <div className="ws-buttons">
            {plan.actions.map((action) => (
              <Button
                key={action}
                tone={action === "execute" || action === "resume" ? "primary" : undefined}
                disabled={acting.busy}
                onClick={() => choose(action)}
              >
                {LABELS[action]}
              </Button>
            ))}
          </div>
        )
      )}
      {asking && asking !== "revise" && (
        <Confirm
          question={`Notes on ${notes} ${notes === 1 ? "step have" : "steps have"} not been applied. Only a revision applies them.`}
          yes={asking === "execute" ? "Execute anyway" : "Build anyway"}
          onYes={() => acting.attempt(chat.act(plan, asking))}
          onClose={() => setOpened(null)}
        />
      )}
      <Fault {...acting} />
    </div>
  );
}
