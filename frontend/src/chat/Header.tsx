// The agent's name, the state of the connection and the way to a new conversation.
import type { Connection } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

interface Props {
  title: string;
  connection: Connection;
  /** Left out while there is no conversation to leave. */
  onNew?: () => void;
  onClose?: () => void;
  level?: number;
}

export function Header({ title, connection, onNew, onClose, level }: Props) {
  const strings = useStrings();
  return (
    <header className="pl-header">
      <span className="pl-mark">
        <Icon name="loom" />
      </span>
      <div className="pl-heading">
        <h1 aria-level={level}>{title}</h1>
        <p className="pl-connection" role="status" data-testid="connection" data-state={connection}>
          {connection !== "idle" && strings.connection[connection]}
        </p>
      </div>
      {onNew && (
        <button
          type="button"
          className="pl-button pl-new"
          aria-label={strings.newConversation}
          onClick={onNew}
        >
          <Icon name="plus" />
          <span>{strings.newConversation}</span>
        </button>
      )}
      {onClose && (
        <button type="button" className="pl-close" aria-label={strings.closeChat} onClick={onClose}>
          <Icon name="close" />
        </button>
      )}
    </header>
  );
}
