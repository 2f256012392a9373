// A button in the window's corner, and the panel that it opens.
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useSyncExternalStore } from "react";
import { Icon } from "../chat/Icon";
import type { Strings } from "../chat/strings";

const small = matchMedia("(width < 520px), (height < 480px)");

function onResize(listener: () => void) {
  small.addEventListener("change", listener);
  return () => small.removeEventListener("change", listener);
}

interface Props {
  open: boolean;
  strings: Strings;
  /** The content has a Close button of its own, so it may hide the launcher. */
  coversPhone: boolean;
  children: ReactNode;
  onChange(open: boolean): void;
}

export function Launcher({ open, strings, coversPhone, children, onChange }: Props) {
  const panel = useRef<HTMLDialogElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const modal = useSyncExternalStore(onResize, () => small.matches) && coversPhone;

  useLayoutEffect(() => {
    const dialog = panel.current;
    if (!dialog || !open) return;
    if (modal) dialog.showModal();
    else dialog.show();
    // On a touch screen, focus would bring up a keyboard that hides the welcome.
    if (!matchMedia("(pointer: coarse)").matches)
      dialog.querySelector<HTMLElement>("[name=message]")?.focus();
    return () => {
      const focused = dialog.matches(":focus-within");
      dialog.close();
      if (focused) button.current?.focus();
    };
  }, [open, modal]);

  function pressed({ key, nativeEvent }: KeyboardEvent) {
    if (key === "Escape" && !nativeEvent.isComposing) onChange(false);
  }

  return (
    <>
      <button
        ref={button}
        type="button"
        className="pl-theme pl-launcher"
        part="launcher"
        lang={strings.language}
        aria-label={open ? strings.closeChat : strings.openChat}
        aria-expanded={open}
        onClick={() => onChange(!open)}
        onKeyDown={pressed}
      >
        <Icon name={open ? "chevron" : "chat"} />
      </button>
      <dialog
        ref={panel}
        className="pl-theme pl-panel"
        part="panel"
        aria-label={strings.chat}
        onCancel={(event) => event.target === panel.current && onChange(false)}
        onKeyDown={pressed}
      >
        {children}
      </dialog>
    </>
  );
}
