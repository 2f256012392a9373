// The switch that makes a request start a plan. It stays as set, across reloads too.
import { useState } from "react";
import { Icon } from "../chat/Icon";

const KEY = "planloom:workspace:plan";

export function usePlanToggle(): [boolean, (on: boolean) => void] {
  const [on, setOn] = useState(recall);
  function set(next: boolean) {
    setOn(next);
    try {
      localStorage.setItem(KEY, String(next));
    } catch {
      // Storage may be blocked or full; the setting then lasts as long as the chat is open.
    }
  }
  return [on, set];
}

function recall(): boolean {
  try {
    return localStorage.getItem(KEY) === "true";
  } catch {
    return false;
  }
}

export function PlanToggle({ on, onChange }: { on: boolean; onChange(on: boolean): void }) {
  return (
    <button
      type="button"
      role="switch"
      className="ws-plan-toggle"
      aria-checked={on}
      title={on ? "You review a plan before any cell is written" : "The agent works directly in the notebook"}
      onClick={() => onChange(!on)}
    >
      <Icon name="workflow" />
      Plan
    </button>
  );
}
