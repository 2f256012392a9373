// The open chat: its turns, a card for each of the project's plans, and the composer.
import { useEffect, useMemo, useRef, useState } from "react";
import { Composer } from "../chat/Composer";
import { NoticeBar } from "../chat/NoticeBar";
import { Obstacle, Opening } from "../chat/Opening";
import { Scroller, type ScrollerHandle } from "../chat/Scroller";
import { TurnView } from "../chat/TurnView";
import { groupByTurn, type PlanView, type Turn } from "../client";
import type { Project, ProjectChat } from "../client/project";
import { explain, useStore } from "./calls";
import { PlanToggle, usePlanToggle } from "./PlanToggle";
import { PlanCard } from "./plan/PlanCard";
import { useRoute } from "./route";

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
  const [text, setText] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const scroller = useRef<ScrollerHandle>(null);

  const own = useMemo(
    () => plans.filter(({ document }) => document?.conversation === chat.id),
    [plans, chat],
  );
  const others = plans.filter((plan) => !own.includes(plan));
  const turns = useMemo(() => groupByTurn({ ...transcript, plans: own }, outbox), [transcript, own, outbox]);
  const titled = transcript.messages.length > 0;

  useEffect(() => {
    if (titled) onTitled();
  }, [titled, onTitled]);

  function send(message: string) {
    const seen =
      plans.find(({ id, stage }) => id === tab && stage === "review") ??
      own.findLast(({ stage }) => stage === "review");
    chat.send(message, { plan: planning, reviewing: seen && { plan: seen.id, revision: seen.revision } });
    scroller.current?.follow();
    // On a touch screen, focus would bring up a keyboard that hides the answer.
    if (!matchMedia("(pointer: coarse)").matches) field.current?.focus();
  }

  function edit({ key, request }: Turn) {
    chat.outbox.remove(key);
    setText([request, text].filter(Boolean).join("\n\n"));
    field.current?.focus();
  }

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
        <Composer
          field={field}
          text={text}
          working={turns.some(({ phase }) => phase === "working")}
          tools={<PlanToggle on={planning} onChange={setPlanning} />}
          onChange={setText}
          onSend={() => {
            send(text.trim());
            setText("");
          }}
          onStop={() => chat.cancelTurn()}
        />
      </div>
    </div>
  );
}

function isUnderWay({ stage }: PlanView): boolean {
  return ["drafting", "review", "building", "running"].includes(stage);
}
