// A plan's steps as a flow chart. It brings its own styles, since it may be in a shadow root.
import type { PlanView } from "../client";
import { Flow } from "../flow/Graph";
import { Icon } from "./Icon";
import { useStrings } from "./strings";
import css from "./styles/chart.css?inline";

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

function adoptStyles(element: HTMLElement | null) {
  const root = element?.getRootNode() as Document | ShadowRoot | undefined;
  if (root && !root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

export function Chart({ plan }: { plan: PlanView }) {
  const strings = useStrings();
  const nodes = plan.steps.map(({ id, needs, status, title, member }) => ({
    id,
    needs,
    active: status === "running",
    content: (
      <div className="pl-node" data-testid="node" data-status={status} title={title}>
        <Icon name={status} />
        <strong>{title}</strong>
        <small>{[strings.status[status], member].filter(Boolean).join(" · ")}</small>
      </div>
    ),
  }));
  return (
    <div className="pl-chart">
      {/* Its ref is set before the chart measures itself. */}
      <span ref={adoptStyles} hidden />
      <Flow nodes={nodes} label={strings.chart} inline />
    </div>
  );
}
