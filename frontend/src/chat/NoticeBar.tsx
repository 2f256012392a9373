// Tells the person about something that concerns the whole conversation.
import type { Notice } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

export function NoticeBar({ notice, onDismiss }: { notice: Notice; onDismiss(): void }) {
  const strings = useStrings();
  return (
    <div className="pl-notice">
      <p role="alert">{notice.kind === "server" ? notice.detail : strings.notice[notice.kind]}</p>
      <button type="button" aria-label={strings.dismiss} onClick={onDismiss}>
        <Icon name="close" />
      </button>
    </div>
  );
}
