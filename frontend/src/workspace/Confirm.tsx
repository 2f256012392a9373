// Asks, in place, before something that cannot be undone.
import { useEffect, useId, useRef } from "react";
import { Button } from "./controls";

interface Props {
  question: string;
  yes: string;
  onYes(): void;
  onClose(): void;
}

export function Confirm({ question, yes, onYes, onClose }: Props) {
  const id = useId();
  const back = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    const opener = document.activeElement;
    back.current?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }, []);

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
