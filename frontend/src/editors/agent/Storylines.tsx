// A guide's storylines, each of which has a page of its own.
import { type FormEvent, useState } from "react";
import { useAttempt } from "../../workspace/calls";
import { Text } from "../form/fields";
import { Spot } from "../form/spot";
import type { AgentPage, SavedStoryline } from "../generated";
import type { Call } from "../site";
import { Standing } from "../storyline/Standing";

export function Storylines({ page: { storylines, editable }, call }: { page: AgentPage; call: Call }) {
  const named = new Spot(...useState({ slug: "", title: "" }));
  const { attempt, busy, fault } = useAttempt();

  async function add(event: FormEvent) {
    event.preventDefault();
    const added = await attempt(call<SavedStoryline>("storylines/", { ...named.value, steps: [] }));
    if (added) location.assign(`storylines/${added.slug}/`);
  }

  return (
    <>
      <section className="site-card site-stack">
        <h2>Storylines</h2>
        {storylines.length === 0 && (
          <p className="site-empty">
            A storyline is a procedure that the guide walks people through. There is none yet.
          </p>
        )}
        {storylines.map((each) => (
          <div key={each.slug} className="site-row">
            <a className="site-link" href={`storylines/${each.slug}/`}>
              {each.title}
            </a>
            <Standing of={each} />
          </div>
        ))}
      </section>
      {editable && (
        <form className="site-card site-stack" onSubmit={add}>
          <h2>Add a storyline</h2>
          {fault && (
            <p role="alert" className="site-note site-bad site-text">
              {fault}
            </p>
          )}
          <div className="site-grid">
            <Text spot={named.at("title")} label="Title" help="Users see it above their checklist." />
            <Text
              spot={named.at("slug")}
              label="Name"
              help="The API starts it by this. Letters, digits, hyphens and underscores."
            />
          </div>
          <div>
            <button type="submit" className="site-button site-primary" disabled={busy}>
              Add storyline
            </button>
          </div>
        </form>
      )}
    </>
  );
}
