// The open chat: its turns, a card for each of the project's plans, and the composer.
import { useEffect, useMemo } from "react";
import { Composer } from "../chat/Composer";
import { NoticeBar } from "../chat/NoticeBar";
import { Obstacle, Opening } from "../chat/Opening";
import { Scroller } from "../chat/Scroller";
import { TurnView } from "../chat/TurnView";
import { useWriting } from "../chat/writing";
import { groupByTurn, type PlanView } from "../client";
import type { Project, ProjectChat } from "../client/project";
import { isOwn, reviewing } from "../client/reviews";
import { explain, useStore } from "./calls";
import { PlanToggle, usePlanToggle } from "./PlanToggle";
import { PlanCard } from "./plan/PlanCard";
import { amendRoute, useRoute } from "./route";

interface Props {
  project: Project;
  chat: ProjectChat;
  onOpenPlan(plan: string): void;
  /** The chat has a first message, which gives it its title. */
  onTitled(): void;
}

export function Conversation({ project, chat, onOpenPlan, onTitled }: Props) {
  const { agent, resuming, transcript, outbox, notice } = useStore(chat.store);
  const { plans } = useStore(project.store);
  const { tab } = useRoute();
  const [planning, setPlanning] = usePlanToggle();

  const own = useMemo(() => plans.filter((plan) => isOwn(plan, chat.id)), [plans, chat]);
  const others = plans.filter((plan) => !own.includes(plan));
  const turns = useMemo(() => groupByTurn({ ...transcript, plans: own }, outbox), [transcript, own, outbox]);
  const titled = transcript.messages.length > 0;
  const seen = reviewing([...own, ...plans.filter(({ id }) => id === tab)]);
  const borrowed = others.find(({ id }) => id === seen?.plan);
  const { composer, scroller, send, edit } = useWriting(
    (text) => chat.send(text, { plan: planning, reviewing: seen }),
    (id) => chat.outbox.remove(id),
  );

  useEffect(() => {
    if (titled) onTitled();
  }, [titled, onTitled]);

  function renderPlan(plan: PlanView) {
    return <PlanCard key={plan.id} plan={plan} chat={chat} onOpen={() => onOpenPlan(plan.id)} />;
  }

  function renderOthers(heading: string, shown: PlanView[]) {
    if (shown.length === 0) return null;
    return (
      <div className="pl-turn">
        <p className="ws-label">{heading}</p>
        {shown.map(renderPlan)}
      </div>
    );
  }

  if (agent.status === "refused") {
    return (
      <Obstacle title="This chat is not available">
        <p>{explain(agent.problem)}</p>
      </Obstacle>
    );
  }
  return (
    <div className="pl-main">
      {(resuming && outbox.length === 0) || turns.length + others.length === 0 ? (
        <Opening state={agent} resuming={resuming} onStart={send} />
      ) : (
        <Scroller ref={scroller}>
          <div className="pl-transcript" role="log" aria-label="Transcript">
            {renderOthers(
              "Earlier in other chats",
              others.filter((plan) => !isUnderWay(plan)),
            )}
            {turns.map((turn) => (
              <TurnView
                key={turn.key}
                turn={turn}
                keep={false}
                onRetry={() => chat.outbox.retry(turn.key)}
                onEdit={() => edit(turn)}
                renderPlan={renderPlan}
              />
            ))}
            {renderOthers("Under way in other chats", others.filter(isUnderWay))}
          </div>
        </Scroller>
      )}
      <div className="pl-footer">
        {notice && <NoticeBar notice={notice} onDismiss={() => chat.dismissNotice()} />}
        {borrowed && (
          <p className="ws-muted" role="status">
            You are replying to “{borrowed.title}”, another chat’s plan.{" "}
            <button type="button" className="pl-link" onClick={() => amendRoute({ tab: undefined })}>
              Ask something else
            </button>
          </p>
        )}
        <Composer
          {...composer}
          working={turns.some(({ phase }) => phase === "working")}
          tools={<PlanToggle on={planning} onChange={setPlanning} />}
          onStop={() => chat.cancelTurn()}
        />
      </div>
    </div>
  );
}

function isUnderWay({ stage }: PlanView): boolean {
  return ["drafting", "review", "building", "running"].includes(stage);
}
