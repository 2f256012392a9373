// An agent's page: its tabs, the Save button, and the preview beside them.
import { useMemo } from "react";
import { useHash } from "../../workspace/route";
import { InHeader, Refusal, useChecked, useEditing } from "../form/editing";
import { Faults } from "../form/fields";
import type { AgentPage, SavedAgent } from "../generated";
import { Preview } from "../Preview";
import { type Call, siteCaller } from "../site";
import { About } from "./About";
import { Knowledge } from "./Knowledge";
import { Planning } from "./Planning";
import { Storylines } from "./Storylines";

const TABS = {
  planning: "Planning",
  about: "Remit and instructions",
  knowledge: "Knowledge",
  storylines: "Storylines",
};

export function AgentEditor({ page }: { page: AgentPage }) {
  const call = useMemo(() => siteCaller(page.csrf), [page]);
  const { saved, spot, dirty, busy, problem, clash, submit } = useEditing(
    call,
    page.saved,
    ({ config }) => config,
  );
  const budget = useChecked(call, "budget/", spot.value.settings, page.budget);
  const tabs = Object.entries(TABS).slice(0, spot.value.kind === "guide" ? 4 : 2);
  const hash = useHash().slice(1);
  const tab = tabs.some(([name]) => name === hash) ? hash : "planning";
  const faults = [
    ...(problem?.faults ?? []).filter(({ place }) => !place.startsWith("settings")),
    ...(budget.problem?.faults ?? []).map((fault) => ({
      ...fault,
      place: fault.place ? `settings.${fault.place}` : "settings",
    })),
  ];

  return (
    <div className="ed-columns">
      <InHeader>
        <span role="status" className="ed-status">
          {dirty ? "Unsaved changes" : `Saved as version ${saved.version}`}
        </span>
        <a className="site-button" href="versions/">
          Versions
        </a>
        {page.editable && (
          <button
            type="button"
            className="site-button site-primary"
            disabled={busy || !dirty}
            onClick={() => submit(call(`saved/?replacing=${saved.version}`, spot.value))}
          >
            Save
          </button>
        )}
      </InHeader>
      <div className="site-stack">
        {problem && (
          <Refusal
            problem={problem}
            clash={clash}
            theirs={`versions/${clash?.theirs.version}/?since=${saved.version}`}
          />
        )}
        <nav className="ed-tabs" aria-label="Parts of the agent">
          {tabs.map(([name, title]) => (
            <a key={name} href={`#${name}`} aria-current={name === tab}>
              {title}
            </a>
          ))}
        </nav>
        <Faults value={faults}>
          <fieldset className="site-stack" disabled={!page.editable}>
            {tab === "planning" && <Planning agent={spot} page={page} budget={budget} />}
            {tab === "about" && <About agent={spot} />}
            {tab === "knowledge" && <Knowledge documents={spot.at("knowledge")} />}
          </fieldset>
        </Faults>
        {tab === "storylines" && <Storylines page={page} call={call} />}
      </div>
      <aside className="ed-side" aria-label="Preview">
        <h2 className="site-title">Preview</h2>
        {page.editable ? (
          <SavedPreview saved={saved} dirty={dirty} call={call} />
        ) : (
          <p className="site-empty">Admins and developers can try the agent here.</p>
        )}
      </aside>
    </div>
  );
}

function SavedPreview({
  saved: { config, version },
  dirty,
  call,
}: {
  saved: SavedAgent;
  dirty: boolean;
  call: Call;
}) {
  const entrance = useMemo(
    () => ({
      agent: async () => ({ value: { ...config, title: config.title ?? config.slug } }),
      start: () => call<{ id: string; token: string }>("preview/", {}),
    }),
    [config, call],
  );
  if (config.kind === "notebook") {
    return (
      <p className="site-empty">
        A notebook agent works in a project. Try it in the{" "}
        <a className="site-link" href="/workspace/">
          workspace
        </a>
        .
      </p>
    );
  }
  return (
    <>
      <p className={dirty ? "site-note site-warn" : "site-note"}>
        {dirty
          ? `You have unsaved changes. This chat still runs version ${version}.`
          : `This chat runs version ${version}. It is not billed, but its members really act.`}
      </p>
      <Preview entrance={entrance} />
    </>
  );
}
