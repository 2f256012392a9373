// Shows one turn: the person's message, its plan and its reply.
import type { ReactNode } from "react";
import type { PlanView, Turn } from "../client";
import { Icon } from "./Icon";
import { Markdown } from "./Markdown";
import { useStrings } from "./strings";

interface Props {
  turn: Turn;
  /** Asks the scroller not to let what follows push this turn out of sight. */
  keep: boolean;
  onRetry(): void;
  onEdit(): void;
  renderPlan(plan: PlanView): ReactNode;
}

export function TurnView({ turn, keep, onRetry, onEdit, renderPlan }: Props) {
  const strings = useStrings();
  const answering = (turn.phase === "working" && !turn.held) || turn.streamed !== "" || turn.reply !== null;
  return (
    <div className="pl-turn" data-phase={turn.phase} data-keep={keep && !answering}>
      {turn.request !== null && (
        <div className="pl-request">
          <span className="pl-unseen">{strings.you}</span>
          <p className="pl-bubble pl-plain" dir="auto" data-testid="message" data-role="user">
            {turn.request}
          </p>
          <Standing turn={turn} onRetry={onRetry} onEdit={onEdit} />
        </div>
      )}
      {turn.plans.map(renderPlan)}
      {answering && (
        <div data-keep={keep}>
          <Reply turn={turn} />
        </div>
      )}
    </div>
  );
}

function Reply({ turn: { reply, streamed } }: { turn: Turn }) {
  const strings = useStrings();
  if (reply !== null) {
    return (
      <div key="whole">
        <span className="pl-unseen">{strings.assistant}</span>
        <div dir="auto" data-testid="message" data-role="assistant">
          <Markdown text={reply} />
        </div>
      </div>
    );
  }
  if (streamed) {
    return (
      // A screen reader hears the reply once, when it is whole.
      <div key="partial" dir="auto" aria-live="off" aria-busy="true" data-testid="streaming">
        <Markdown text={streamed} />
      </div>
    );
  }
  return (
    <p className="pl-thinking" data-testid="thinking">
      {strings.thinking}
    </p>
  );
}

function Standing({
  turn: { phase, delivery },
  onRetry,
  onEdit,
}: Pick<Props, "turn" | "onRetry" | "onEdit">) {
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
