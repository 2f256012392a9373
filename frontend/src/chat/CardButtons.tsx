// A card's buttons, and the question that comes before leaving a plan.
import { useEffect, useId, useRef, useState } from "react";
import type { Card, CardAnswer } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

interface Props {
  card: Card;
  /** Nothing is left to enter or send. */
  settled: boolean;
  busy: boolean;
  onAnswer(answer: CardAnswer): void;
}

export function CardButtons({ card: { kind, actions }, settled, busy, onAnswer }: Props) {
  const strings = useStrings();
  const question = useId();
  const [leaving, setLeaving] = useState<boolean>();
  const successor = useRef<HTMLButtonElement>(null);

  // The pressed button has just been replaced, and the keyboard's focus would be lost with it.
  useEffect(() => {
    if (leaving !== undefined) successor.current?.focus();
  }, [leaving]);

  const [yes, no] = {
    offer: [strings.accept, strings.decline],
    approval: [strings.approve, strings.deny],
    form: [settled ? strings.continue : strings.submit],
  }[kind];

  if (leaving) {
    return (
      <div key="leaving" className="pl-card-buttons">
        <p id={question}>{strings.leaveQuestion}</p>
        <button type="button" className="pl-button pl-danger" onClick={() => onAnswer({ action: "leave" })}>
          {strings.leaveConfirm}
        </button>
        <button
          ref={successor}
          type="button"
          className="pl-button"
          aria-describedby={question}
          onClick={() => setLeaving(false)}
        >
          {strings.stay}
        </button>
      </div>
    );
  }
  return (
    <div className="pl-card-buttons">
      <button type="submit" className="pl-button pl-primary">
        {busy && <Icon name="running" />}
        {yes}
      </button>
      {no && (
        <button type="button" className="pl-button" onClick={() => onAnswer({ accept: false })}>
          {no}
        </button>
      )}
      {actions.includes("back") && (
        <button type="button" className="pl-button" onClick={() => onAnswer({ action: "back" })}>
          {strings.back}
        </button>
      )}
      {actions.includes("leave") && (
        <button ref={successor} type="button" className="pl-link" onClick={() => setLeaving(true)}>
          {strings.leave}
        </button>
      )}
    </div>
  );
}
