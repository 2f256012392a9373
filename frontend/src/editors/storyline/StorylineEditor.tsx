// A storyline's page: its graph, the chosen step's form, and preview and publishing.
import { useMemo, useState } from "react";
import type { Entrance } from "../../client";
import { InHeader, Refusal, useChecked, useEditing } from "../form/editing";
import { Choice, Faults, FaultsAt, Text } from "../form/fields";
import { Spot } from "../form/spot";
import type { SavedStoryline, StorylinePage } from "../generated";
import { Preview } from "../Preview";
import { siteCaller } from "../site";
import { Standing } from "./Standing";
import { StepForm } from "./StepForm";
import { StepGraph } from "./StepGraph";
import { type Step, withNewStep } from "./steps";

const written = ({ slug, title, start, steps }: SavedStoryline) => ({
  slug,
  title,
  start,
  steps: steps as Step[],
});

export function StorylineEditor({ page }: { page: StorylinePage }) {
  const call = useMemo(() => siteCaller(page.csrf), [page]);
  const { saved, spot, edits, dirty, busy, problem, clash, submit } = useEditing(call, page.saved, written);
  const { faults } = useChecked(call, "check/", spot.value, { faults: page.saved.faults }).value;
  const steps = spot.at("steps");
  const [wanted, choose] = useState(0);
  const chosen = Math.min(wanted, steps.value.length - 1);
  const [previewed, setPreviewed] = useState<{ edits: number; entrance: Entrance } | null>(null);
  const post = <T = SavedStoryline>(action: string) =>
    call<T>(`${action}/?replacing=${saved.stamp}`, spot.value);

  function preview() {
    const agent = { slug: page.agent, title: spot.value.title, description: "", starters: [] };
    setPreviewed({
      edits,
      entrance: { agent: async () => ({ value: agent }), start: () => post("preview") },
    });
  }

  async function discard() {
    if (!confirm("Discard this draft? That cannot be undone.")) return;
    const answer = await post<SavedStoryline | null>("discard");
    if (answer.problem || answer.value)
      return submit(Promise.resolve(answer as Awaited<ReturnType<typeof post<SavedStoryline>>>));
    location.assign("../../#storylines");
  }

  function addStep() {
    choose(steps.value.length);
    steps.set(withNewStep(steps.value));
  }

  return (
    <div className="ed-columns">
      <InHeader>
        <span role="status" className="ed-status">
          {dirty ? "Unsaved changes" : <Standing of={saved} />}
        </span>
        {page.editable && (
          <>
            <button
              type="button"
              className="site-button"
              disabled={busy || !dirty}
              onClick={() => submit(post("saved"))}
            >
              Save draft
            </button>
            <button
              type="button"
              className="site-button site-primary"
              disabled={busy || faults.length > 0 || !(dirty || saved.has_draft || !saved.live)}
              onClick={() => submit(post("publish"))}
            >
              Publish
            </button>
          </>
        )}
      </InHeader>
      <Faults value={faults}>
        <div className="site-stack">
          {problem && <Refusal problem={problem} clash={clash} theirs="." />}
          <fieldset className="site-stack" disabled={!page.editable}>
            <section className="site-card site-stack">
              <Text spot={spot.at("title")} label="Title" help="Users see it above their checklist." />
              <Start start={spot.at("start")} />
            </section>
            {chosen >= 0 && (
              <StepForm
                key={`${chosen} of ${steps.value.length}`}
                steps={steps}
                index={chosen}
                members={page.members}
              />
            )}
          </fieldset>
          <div className="site-row">
            <a className="site-button" href="versions/">
              Versions
            </a>
            {page.editable && saved.has_draft && (
              <button type="button" className="site-button site-bad" disabled={busy} onClick={discard}>
                Discard draft
              </button>
            )}
            {page.editable && saved.live && (
              <button
                type="button"
                className="site-button site-bad"
                disabled={busy}
                onClick={() =>
                  confirm("Stop starting this storyline? People under way will finish it.") &&
                  submit(post("withdraw"), true)
                }
              >
                Withdraw
              </button>
            )}
          </div>
        </div>
        <aside className="ed-side ed-first" aria-label={previewed ? "Preview" : "Steps"}>
          <div className="site-row">
            <h2 className="site-title">{previewed ? "Preview" : "Steps"}</h2>
            {page.editable && !previewed && (
              <>
                <button type="button" className="site-button" onClick={addStep}>
                  Add step
                </button>
                <button type="button" className="site-button" disabled={faults.length > 0} onClick={preview}>
                  Preview
                </button>
              </>
            )}
            {previewed && (
              <button type="button" className="site-button" onClick={() => setPreviewed(null)}>
                Back to the steps
              </button>
            )}
          </div>
          {previewed ? (
            <>
              <p className={previewed.edits === edits ? "site-note" : "site-note site-warn"}>
                {previewed.edits === edits
                  ? "This walks the storyline as it stands here. It is not billed, but members really act."
                  : "This chat began before your last change."}
              </p>
              <Preview entrance={previewed.entrance} atOnce />
            </>
          ) : steps.value.length ? (
            <>
              <FaultsAt place="steps" />
              <StepGraph steps={steps.value} chosen={chosen} onChoose={choose} />
            </>
          ) : (
            <p className="site-empty">A storyline needs at least one step.</p>
          )}
        </aside>
      </Faults>
    </div>
  );
}

function Start({ start }: { start: Spot<string> }) {
  const [describing, setDescribing] = useState(false);
  const described = describing || !["", "always"].includes(start.value);
  const way = new Spot(
    described ? "described" : start.value,
    (value) => {
      setDescribing(value === "described");
      start.set(value === "described" ? "" : value);
    },
    described ? "-" : start.place,
  );
  const ways = [
    ["described", "When a message calls for it"],
    ["always", "With every conversation"],
    ["", "Only through the API"],
  ] as const;
  return (
    <>
      <Choice<string> spot={way} label="Starts" options={ways} />
      {described && (
        <Text
          spot={start}
          label="When it applies"
          rows={2}
          help="The quick model compares each message with this, such as: The customer wants to send something back."
        />
      )}
    </>
  );
}
