// Says who is building or running in the project.
import { Icon } from "../chat/Icon";
import type { NotebookView, PlanView } from "../client";

export function Activity({ notebook: { activity }, plans }: { notebook: NotebookView; plans: PlanView[] }) {
  const plan = plans.find(({ id }) => id === activity?.plan);
  return (
    <div className="ws-activity" role="status">
      {activity && (
        <p data-testid="activity">
          <Icon name={plan?.stalled ? "alert" : "running"} />
          <span>
            {activity.by} {plan?.stalled ? "was" : "is"} {activity.doing} {plan ? `“${plan.title}”` : "cells"}
          </span>
        </p>
      )}
    </div>
  );
}
