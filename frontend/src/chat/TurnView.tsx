// Shows one turn: the person's message, its plan and its reply.
import type { Turn } from "../client";
import { Icon } from "./Icon";
import { Markdown } from "./Markdown";
import { PlanPanel } from "./PlanPanel";
import { useStrings } from "./strings";

interface Props {
  turn: Turn;
  onRetry(): void;
  onEdit(): void;
  onCancelPlan(plan: string): void;
}

export function TurnView({ turn, onRetry, onEdit, onCancelPlan }: Props) {
  const strings = useStrings();
  return (
    <div className="pl-turn" data-phase={turn.phase}>
      {turn.request !== null && (
        <div className="pl-request">
          <span className="pl-unseen">{strings.you}</span>
          <p className="pl-bubble pl-plain" dir="auto" data-testid="message" data-role="user">
            {turn.request}
          </p>
          <Standing turn={turn} onRetry={onRetry} onEdit={onEdit} />
        </div>
      )}
      {turn.plans.map((plan) => (
        <PlanPanel key={plan.id} plan={plan} onCancel={onCancelPlan} />
      ))}
      {turn.phase === "working" && !turn.streamed && (
        <p className="pl-thinking" data-testid="thinking">
          {strings.thinking}
        </p>
      )}
      {turn.streamed && (
        // A screen reader hears the reply once, when it is whole.
        <div dir="auto" aria-live="off" aria-busy="true" data-testid="streaming">
          <Markdown text={turn.streamed} />
        </div>
      )}
      {turn.reply !== null && (
        <div>
          <span className="pl-unseen">{strings.assistant}</span>
          <div dir="auto" data-testid="message" data-role="assistant">
            <Markdown text={turn.reply} />
          </div>
        </div>
      )}
    </div>
  );
}

function Standing({ turn: { phase, delivery }, onRetry, onEdit }: Omit<Props, "onCancelPlan">) {
  const strings = useStrings();
  if (delivery?.status === "refused") {
    return (
      <div className="pl-standing pl-refusal">
        <span role="alert">
          {strings.refused} {delivery.problem.detail}
        </span>
        <button type="button" className="pl-link" onClick={onRetry}>
          {strings.retry}
        </button>
        <button type="button" className="pl-link" onClick={onEdit}>
          {strings.edit}
        </button>
      </div>
    );
  }
  const standing = phase === "waiting" ? phase : delivery?.status;
  if (!standing || standing === "accepted") return null;
  return (
    <p className="pl-standing" data-standing={standing}>
      <Icon name="clock" />
      {strings[standing]}
    </p>
  );
}
