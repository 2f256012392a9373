// The turn budget bar: the worst case against the limit, as the server works it out.
import type { Spot } from "../form/spot";
import type { AgentPage, Settings, WorstCase } from "../generated";

const COSTS: Record<string, string> = {
  routing: "Choosing the route",
  drafts: "Drafts",
  conditions: "Conditions",
  steps: "Steps",
  retries: "Retries",
  passes: "Further passes",
  composition: "The final answer",
};

interface Props {
  budget: WorstCase;
  /** Some setting is not valid, so the figures are those from before. */
  stale: boolean;
  controls: AgentPage["controls"];
  settings: Spot<Settings>;
}

export function Budget({ budget: { total, limit, items, fixes }, stale, controls, settings }: Props) {
  const over = total > limit;
  const share = (runs: number) => `${(100 * runs) / Math.max(total, limit)}%`;
  const costs = items.filter(({ runs }) => runs > 0);
  return (
    <div className="site-stack ed-budget" data-testid="budget" data-over={over}>
      <div className="site-row">
        <h2>Worst case of a turn</h2>
        <p role="status">
          <strong>{total}</strong> of {limit} runs{stale && ", before the last change"}
        </p>
      </div>
      <div className="ed-bar" aria-hidden="true">
        {costs.map(({ what, runs }) => (
          <span key={what} style={{ width: share(runs) }} title={`${COSTS[what] ?? what}: ${runs}`} />
        ))}
        {over && <i style={{ insetInlineStart: share(limit) }} />}
      </div>
      <ul className="site-row site-muted">
        {costs.map(({ what, runs }) => (
          <li key={what}>
            {COSTS[what] ?? what} <strong>{runs}</strong>
          </li>
        ))}
      </ul>
      {over && (
        <div className="site-note site-warn site-stack">
          <p>A turn could run out of budget and stop before its plan ends. Any one of these fixes that:</p>
          <div className="site-row">
            {fixes.map((fix) => (
              <button
                key={JSON.stringify(fix)}
                type="button"
                className="site-button ed-fix"
                onClick={() => settings.set({ ...settings.value, ...fix })}
              >
                {Object.entries(fix)
                  .map(([name, value]) => `${controls[name]?.title}: ${value === "" ? "none" : value}`)
                  .join(", and ")}
              </button>
            ))}
          </div>
        </div>
      )}
    </div>
  );
}
