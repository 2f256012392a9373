// The whole chat, drawn from a client's store. It fills the element that it is put in.
import { useCallback, useMemo, useSyncExternalStore } from "react";
import {
  type CardAnswer,
  type ChatClient,
  groupByTurn,
  type PlanAction,
  type PlanView,
  planInFront,
} from "../client";
import { Cards } from "./Cards";
import { Composer } from "./Composer";
import { Dock } from "./Dock";
import { GuidedPlan } from "./GuidedPlan";
import { Header } from "./Header";
import { NoticeBar } from "./NoticeBar";
import { Opening } from "./Opening";
import { Scroller } from "./Scroller";
import { SteerablePlan } from "./SteerablePlan";
import { type Strings, StringsContext } from "./strings";
import { TurnView } from "./TurnView";
import { useWriting } from "./writing";

interface Props {
  client: ChatClient;
  strings: Strings;
  /** The level of the agent's name among the page's headings. */
  level?: number;
  /** What to do about the server's refusal of the chat. */
  advice?: string;
  onClose?: () => void;
}

export function Chat({ client, strings, level, advice, onClose }: Props) {
  const state = useSyncExternalStore(client.store.subscribe, client.store.get);
  const { agent, connection, resuming, transcript, outbox, notice } = state;
  const turns = useMemo(() => groupByTurn(transcript, outbox), [transcript, outbox]);
  const { cards, plans } = transcript;
  const docked = planInFront(plans);
  const { composer, scroller, refocus, awaitReply, send, edit } = useWriting(
    (text) => client.send(text),
    (id) => client.withdraw(id),
  );

  const actOnPlan = useCallback(
    (plan: PlanView, action: PlanAction, words?: string) => {
      refocus();
      return client.actOnPlan(plan, action, words);
    },
    [client, refocus],
  );

  function renderPlan(plan: PlanView) {
    if (plan.kind === "guided") return <GuidedPlan key={plan.id} plan={plan} />;
    return <SteerablePlan key={plan.id} plan={plan} onAct={actOnPlan} />;
  }

  async function answerCard(card: string, answer: CardAnswer<string | File>) {
    const outcome = await client.answerCard(card, answer);
    if (outcome.status !== "refused") awaitReply();
    return outcome;
  }

  function andRefocus(action: () => void) {
    return () => {
      action();
      refocus();
    };
  }

  const started = turns.length > 0 || connection !== "idle";
  return (
    <StringsContext value={strings}>
      <div className="pl-chat" lang={strings.language}>
        <Header
          title={agent.status === "ready" ? agent.agent.title : strings.chat}
          connection={connection}
          level={level}
          onClose={onClose}
          onNew={started ? andRefocus(() => client.newConversation()) : undefined}
        />
        <div className="pl-body">
          {docked && <Dock {...docked} />}
          <div className="pl-main">
            {turns.length === 0 && cards.length === 0 ? (
              <Opening state={agent} resuming={resuming} advice={advice} onStart={send} />
            ) : (
              <Scroller ref={scroller}>
                <div className="pl-transcript" role="log" aria-label={strings.transcript}>
                  {turns.map((turn) => (
                    <TurnView
                      key={turn.key}
                      turn={turn}
                      keep={cards.length > 0 && turn === turns.at(-1)}
                      onRetry={andRefocus(() => client.retry(turn.key))}
                      onEdit={() => edit(turn)}
                      renderPlan={renderPlan}
                    />
                  ))}
                </div>
                <Cards cards={cards} plans={plans} onAnswer={answerCard} />
              </Scroller>
            )}
            <div className="pl-footer">
              {notice && <NoticeBar notice={notice} onDismiss={andRefocus(() => client.dismissNotice())} />}
              {(agent.status !== "refused" || started || composer.text) && (
                <Composer
                  {...composer}
                  working={turns.some(({ phase }) => phase === "working")}
                  onStop={andRefocus(() => client.cancelTurn())}
                />
              )}
            </div>
          </div>
        </div>
      </div>
    </StringsContext>
  );
}
