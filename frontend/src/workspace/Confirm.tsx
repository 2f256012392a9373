// Asks, in place, before something that cannot be undone.
import { useId } from "react";
import { Button } from "./controls";
import { useBorrowedFocus } from "./focus";

interface Props {
  question: string;
  yes: string;
  onYes(): void;
  onClose(): void;
}

export function Confirm({ question, yes, onYes, onClose }: Props) {
  const id = useId();
  const back = useBorrowedFocus<HTMLButtonElement>();
  return (
    <div
      className="ws-confirm"
      role="alertdialog"
      aria-labelledby={id}
      onKeyDown={({ key }) => key === "Escape" && onClose()}
    >
      <p id={id}>{question}</p>
      <div className="ws-buttons">
        <Button
          tone="primary"
          onClick={() => {
            onClose();
            onYes();
          }}
        >
          {yes}
        </Button>
        <Button ref={back} onClick={onClose}>
          Go back
        </Button>
      </div>
    </div>
  );
}
