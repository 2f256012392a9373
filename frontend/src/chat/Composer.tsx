// The box that the person writes in, with Send and Stop.
import { type KeyboardEvent, type ReactNode, type RefObject, useId, useLayoutEffect } from "react";
import { TEXT_LIMIT } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

// Safari ends a composition before the keydown of the Enter that confirmed it, and marks it only by this code.
const IME_KEY_CODE = 229;

interface Props {
  field: RefObject<HTMLTextAreaElement | null>;
  text: string;
  working: boolean;
  /** Controls that stand before Stop and Send. */
  tools?: ReactNode;
  onChange(text: string): void;
  onSend(): void;
  onStop(): void;
}

export function Composer({ field, text, working, tools, onChange, onSend, onStop }: Props) {
  const strings = useStrings();
  const hint = useId();
  // The server counts code points, where `length` would count an emoji twice.
  const excess = [...text.trim()].length - TEXT_LIMIT;
  const sendable = text.trim() !== "" && excess <= 0;

  useLayoutEffect(() => {
    const area = field.current;
    if (!area) return;
    area.style.height = "";
    if (text) area.style.height = `${area.scrollHeight}px`;
  }, [field, text]);

  function pressed(event: KeyboardEvent) {
    const composing = event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    if (sendable) onSend();
  }

  return (
    <div className="pl-composer">
      <div className="pl-field">
        <textarea
          ref={field}
          name="message"
          rows={1}
          dir="auto"
          enterKeyHint="send"
          value={text}
          placeholder={strings.placeholder}
          aria-label={strings.message}
          aria-describedby={hint}
          aria-invalid={excess > 0}
          onChange={(event) => onChange(event.target.value)}
          onKeyDown={pressed}
        />
        {tools}
        {working && (
          <button type="button" className="pl-button" onClick={onStop}>
            <Icon name="stop" />
            {strings.stop}
          </button>
        )}
        <button
          type="button"
          className="pl-send"
          aria-label={strings.send}
          disabled={!sendable}
          onClick={onSend}
        >
          <Icon name="up" />
        </button>
      </div>
      <p id={hint} className="pl-hint" aria-live="polite" data-fault={excess > 0}>
        {excess > 0 ? strings.tooLong(excess) : strings.keys}
      </p>
    </div>
  );
}
