// Moves the keyboard's focus into something that opens, and back once it closes.
import { useEffect, useRef } from "react";

export function useBorrowedFocus<Target extends HTMLElement>() {
  const target = useRef<Target>(null);
  useEffect(() => {
    const opener = document.activeElement;
    target.current?.focus({ preventScroll: true });
    target.current?.scrollIntoView({ block: "nearest" });
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }, []);
  return target;
}
