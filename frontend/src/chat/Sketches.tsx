// What a notebook plan would do, for whoever reviews it outside the workspace.
import type { Document, StepView } from "../client";
import { Icon } from "./Icon";
import { Markdown } from "./Markdown";
import { useStrings } from "./strings";

export function Sketches({ document, steps }: { document: Document; steps: StepView[] }) {
  const strings = useStrings();
  return (
    <details className="pl-sketches">
      <summary className="pl-link pl-toggle">
        {strings.sketches}
        <Icon name="chevron" />
      </summary>
      <Markdown text={document.summary} />
      {document.datasets.length > 0 && (
        <p>
          {strings.datasets}: {document.datasets.map(({ title }) => title).join(" · ")}
        </p>
      )}
      {steps.map(({ id, title }) => {
        const { description, sketch, note } = document.nodes[id] ?? {};
        return (
          <div key={id} className="pl-markdown">
            <strong>{title}</strong>
            {description && <p>{description}</p>}
            {sketch && <pre>{sketch}</pre>}
            {note && <blockquote>{note}</blockquote>}
          </div>
        );
      })}
    </details>
  );
}
