// The box that a cell's source is written in. Tab is left alone, so that a keyboard can get out.
import { type KeyboardEvent, useEffect, useRef } from "react";

interface Props {
  source: string;
  code: boolean;
  focused: boolean;
  onChange(source: string): void;
  onEnter(): void;
  onLeave(): void;
  onRun(): void;
}

export function Editor({ source, code, focused, onChange, onEnter, onLeave, onRun }: Props) {
  const area = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    if (focused) area.current?.focus();
  }, [focused]);

  function pressed(event: KeyboardEvent) {
    if (event.key !== "Enter" || !event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onRun();
  }

  return (
    // The style sheet sizes the box by an unseen copy of its text, which also works in a hidden tab.
    <div className="ws-editor" data-source={source}>
      <textarea
        ref={area}
        rows={1}
        aria-label="Cell source"
        aria-keyshortcuts="Shift+Enter"
        placeholder={code ? "Python. Shift+Enter runs it." : "Markdown. Shift+Enter shows it."}
        spellCheck={!code}
        autoCapitalize="off"
        autoCorrect="off"
        value={source}
        onChange={({ target }) => onChange(target.value)}
        onFocus={onEnter}
        onBlur={onLeave}
        onKeyDown={pressed}
      />
    </div>
  );
}
