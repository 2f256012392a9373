// Whether a storyline is published, and whether it has a draft.
import type { StorylineRow } from "../generated";

export function Standing({ of: { live, has_draft } }: { of: StorylineRow }) {
  return (
    <>
      {live ? (
        <span className="site-badge site-good">Version {live} is published</span>
      ) : (
        <span className="site-badge">Not published</span>
      )}
      {has_draft && <span className="site-badge site-warn">Draft</span>}
    </>
  );
}
