// What a person can do with a plan now, as its card and its tab both offer it.
import { useState } from "react";
import { PlanButtons } from "../../chat/PlanButtons";
import { useStrings } from "../../chat/strings";
import type { PlanAction, PlanView } from "../../client";
import type { ProjectChat } from "../../client/project";
import { countNotes } from "../../client/reviews";
import { Confirm } from "../Confirm";
import { useAttempt } from "../calls";
import { Fault } from "../states";

export function PlanActions({ plan, chat }: { plan: PlanView; chat: ProjectChat }) {
  const strings = useStrings();
  const acting = useAttempt();
  const [opened, setOpened] = useState<{ action: PlanAction; revision: number } | null>(null);
  const notes = countNotes(plan);
  // A question asked about one revision must not approve the next.
  const asking = opened?.revision === plan.revision && plan.actions.includes(opened.action) && opened.action;
  const holder = plan.document?.holder;

  async function act(action: PlanAction, text?: string) {
    const dropsNotes = notes > 0 && (action === "execute" || action === "build_only");
    setOpened(dropsNotes ? { action, revision: plan.revision } : null);
    return !dropsNotes && (await acting.attempt(chat.act(plan, action, text))) !== null;
  }

  return (
    <div className="ws-actions">
      {holder && <p className="ws-muted">Started by {holder}</p>}
      <PlanButtons
        actions={plan.actions}
        revision={plan.revision}
        busy={acting.busy}
        optionalHint={notes > 0 ? strings.notesAreSent : undefined}
        onAct={act}
      />
      {asking && (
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
