// Keeps the open guided plan in sight: above the transcript, or beside it where there is room.
import { useLayoutEffect, useRef, useState } from "react";
import type { PlanView } from "../client";
import { GuidedPlan } from "./GuidedPlan";

const SIDE_BY_SIDE_PX = 900;

export function Dock({ plan, parent }: { plan: PlanView; parent?: PlanView }) {
  const dock = useRef<HTMLDivElement>(null);
  const [beside, setBeside] = useState(false);

  // The chat's own width decides, since it may sit in a narrow panel on a wide page.
  useLayoutEffect(() => {
    const body = dock.current?.parentElement;
    if (!body) return;
    const measure = () => setBeside(body.clientWidth >= SIDE_BY_SIDE_PX);
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(body);
    return () => observer.disconnect();
  }, []);

  return (
    <div ref={dock} className="pl-dock" data-beside={beside}>
      <GuidedPlan plan={plan} parent={parent} roomy={beside} />
    </div>
  );
}
