// A plan in words: summary, data sets, reference papers and ordered steps.
import { Icon } from "../../chat/Icon";
import { link, Markdown } from "../../chat/Markdown";
import { useStrings } from "../../chat/strings";
import type { Document, Reference } from "../../client";
import { StepTags } from "./StepTags";
import type { Step } from "./steps";

const SOURCES = { project: "Project file", huggingface: "Hugging Face", arxiv: "arXiv" };

interface Props {
  document?: Document;
  steps: Step[];
  onSelect(step: string): void;
}

export function PlanDocument({ document, steps, onSelect }: Props) {
  const strings = useStrings();
  const { summary = "", datasets = [], papers = [], removed = [] } = document ?? {};
  return (
    <article className="ws-document">
      {summary && (
        <section>
          <h3 className="ws-label">Summary</h3>
          <Markdown text={summary} />
        </section>
      )}
      <References title="Data sets" references={datasets} />
      <References title="Reference papers" references={papers} />
      <section>
        <h3 className="ws-label">Steps</h3>
        <ol>
          {steps.map((step) => (
            <li key={step.id} className="ws-step" data-testid="step" data-status={step.status}>
              <Icon name={step.status} />
              <div>
                <span className="pl-unseen">{strings.status[step.status]}: </span>
                <button type="button" onClick={() => onSelect(step.id)}>
                  {step.number}. {step.title}
                </button>
                <StepTags step={step} />
                <p className="ws-muted">{step.note ?? step.node?.description}</p>
              </div>
            </li>
          ))}
        </ol>
      </section>
      {removed.length > 0 && (
        <section>
          <h3 className="ws-label">Removed in this revision</h3>
          <ul>
            {[...new Set(removed)].map((title) => (
              <li key={title} className="ws-muted">
                <del>{title}</del>
              </li>
            ))}
          </ul>
        </section>
      )}
    </article>
  );
}

function References({ title, references }: { title: string; references: Reference[] }) {
  if (references.length === 0) return null;
  return (
    <section>
      <h3 className="ws-label">{title}</h3>
      <ul>
        {references.map(({ id, source, title, url, description }) => (
          <li key={`${source} ${id}`}>
            <strong>{url ? link(url, title) : title}</strong>
            <span className="ws-tag ws-source">{SOURCES[source]}</span>
            <p className="ws-muted">{description}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}
