// The message being written, and where the focus and the transcript go once it is sent.
import { useCallback, useRef, useState } from "react";
import type { Turn } from "../client";
import type { ScrollerHandle } from "./Scroller";

export function useWriting(deliver: (text: string) => void, withdraw: (clientId: string) => void) {
  const [text, setText] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const scroller = useRef<ScrollerHandle>(null);

  // Most buttons vanish once pressed, which would drop the keyboard's focus to the top of the page.
  // On a touch screen, though, focus would bring up a keyboard that hides the answer.
  const refocus = useCallback(() => {
    if (!matchMedia("(pointer: coarse)").matches) field.current?.focus();
  }, []);

  function awaitReply() {
    scroller.current?.follow();
    refocus();
  }

  function send(message: string) {
    deliver(message);
    awaitReply();
  }

  function onSend() {
    send(text.trim());
    setText("");
  }

  /** Puts a refused message back into the box. */
  function edit({ key, request }: Turn) {
    withdraw(key);
    setText([request, text].filter(Boolean).join("\n\n"));
    field.current?.focus();
  }

  return { composer: { field, text, onChange: setText, onSend }, scroller, refocus, awaitReply, send, edit };
}
