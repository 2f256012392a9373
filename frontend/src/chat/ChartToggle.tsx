// Offers a plan's flow chart, and loads it only for those who ask.
import { useState } from "react";
import type { PlanView } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

export function ChartToggle({ plan }: { plan: PlanView }) {
  const strings = useStrings();
  const [shown, setShown] = useState(false);
  const [loaded, setLoaded] = useState<typeof import("./Chart") | "failed">();

  function toggle() {
    setShown(!shown);
    if (!shown) import("./Chart").then(setLoaded, () => setLoaded("failed"));
  }

  return (
    <div className="pl-charting">
      <button type="button" className="pl-link pl-toggle" aria-expanded={shown} onClick={toggle}>
        {strings.chart}
        <Icon name="chevron" />
      </button>
      {shown &&
        (typeof loaded === "object" ? (
          <loaded.Chart plan={plan} />
        ) : (
          <p role="status">{loaded ? strings.chartFailed : strings.loading}</p>
        ))}
    </div>
  );
}
