// The chat column: the switcher between a project's chats, above the one that is open.
import { useState } from "react";
import { useStrings } from "../chat/strings";
import type { Project, ProjectChat } from "../client/project";
import { Conversation } from "./Conversation";
import { useAttempt, useStore } from "./calls";
import type { Chats } from "./chats";
import { Button } from "./controls";
import { amendRoute } from "./route";
import { Awaited, Fault, Loading } from "./states";

interface Props {
  project: Project;
  chats: Chats;
  onOpenPlan(plan: string): void;
}

export function ChatColumn({ project, chats, onOpenPlan }: Props) {
  const { entries, current, open, reload } = chats;
  const { agents } = project.session.identity;
  const [agent, setAgent] = useState(agents[0]?.slug);
  const starting = useAttempt();
  return (
    <section className="ws-chat" aria-label="Chat">
      {entries && (
        <div className="ws-bar">
          <select
            aria-label="Open chat"
            value={current?.id}
            onFocus={reload}
            onChange={({ target }) => amendRoute({ chat: target.value })}
          >
            {entries.map(({ id, title }, index) => (
              <option key={id} value={id}>
                {title || `Chat ${index + 1}`}
              </option>
            ))}
          </select>
          {agents.length > 1 && (
            <select
              aria-label="Agent to start with"
              value={agent}
              onChange={({ target }) => setAgent(target.value)}
            >
              {agents.map(({ slug, title }) => (
                <option key={slug} value={slug}>
                  {title}
                </option>
              ))}
            </select>
          )}
          {agent && (
            <Button icon="plus" disabled={starting.busy} onClick={() => starting.attempt(chats.start(agent))}>
              New chat
            </Button>
          )}
        </div>
      )}
      <Fault {...starting} />
      {!open ? (
        <Awaited failure="The chat did not open" {...chats} />
      ) : starting.busy ? (
        // What is typed now would go to the chat that the person is leaving.
        <Loading />
      ) : (
        <>
          <Connection chat={open} />
          <Conversation
            key={open.id}
            project={project}
            chat={open}
            onOpenPlan={onOpenPlan}
            onTitled={reload}
          />
        </>
      )}
    </section>
  );
}

function Connection({ chat }: { chat: ProjectChat }) {
  const { connection } = useStore(chat.store);
  const strings = useStrings();
  return (
    <p
      className={connection === "reconnecting" ? "pl-connection" : "pl-unseen"}
      role="status"
      data-testid="connection"
      data-state={connection}
    >
      {connection !== "idle" && strings.connection[connection]}
    </p>
  );
}
