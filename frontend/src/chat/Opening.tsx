// What stands in for a transcript while there is none: loading, a welcome, or why there can be no chat.
import type { ReactNode } from "react";
import type { Agent, AgentState } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

interface Props {
  state: AgentState;
  resuming: boolean;
  advice?: string;
  onStart(text: string): void;
}

export function Opening({ state, resuming, advice, onStart }: Props) {
  const strings = useStrings();
  if (state.status === "refused") {
    return (
      <Obstacle title={strings.unavailable}>
        {state.problem.detail && <p>{state.problem.detail}</p>}
        <p>{advice ?? strings.checkAddress}</p>
      </Obstacle>
    );
  }
  if (state.status === "ready" && !resuming) return <Welcome agent={state.agent} onStart={onStart} />;
  return (
    <div className="pl-opening pl-loading" role="status">
      <Icon name="running" />
      <p>{state.status === "unreachable" ? strings.unreachable : strings.loading}</p>
    </div>
  );
}

export function Obstacle({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="pl-opening pl-obstacle" role="alert">
      <Icon name="alert" />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

function Welcome({ agent, onStart }: { agent: Agent; onStart(text: string): void }) {
  const strings = useStrings();
  return (
    <div className="pl-opening">
      <h2>{strings.welcome}</h2>
      {agent.description && <p>{agent.description}</p>}
      {agent.starters.length > 0 && (
        <ul className="pl-starters" aria-label={strings.starters}>
          {[...new Set(agent.starters)].map((starter) => (
            <li key={starter}>
              <button type="button" onClick={() => onStart(starter)}>
                {starter}
                <Icon name="up" />
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
