// A plan's small card in the chat, which links to its tab.
import { PlanPanel } from "../../chat/PlanPanel";
import type { PlanView } from "../../client";
import type { ProjectChat } from "../../client/project";
import { PlanActions } from "./PlanActions";

export function PlanCard({ plan, chat, onOpen }: { plan: PlanView; chat: ProjectChat; onOpen(): void }) {
  const open = (
    <button type="button" className="pl-link" onClick={onOpen}>
      Open plan
    </button>
  );
  return (
    <PlanPanel plan={plan} control={open} testId="plan-card">
      <PlanActions plan={plan} chat={chat} />
    </PlanPanel>
  );
}
