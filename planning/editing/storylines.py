"""A storyline's unpublished draft, and publishing or withdrawing it, so that two editors cannot clash."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from planning.agents.spec import AgentSpec
from planning.editing.agents import agent_row
from planning.editing.drafts import in_full
from planning.editing.shapes import SavedStoryline, StorylineRow
from planning.models import Agent, Storyline, UnpublishedStoryline
from planning.storylines import ALWAYS, MAX_STORYLINES, StorylineDraft, draft_of, publish, withdraw
from tenants.audit import audit
from tenants.problems import Fault, Invalid, NotFound, StaleRevision, parse


@dataclass(frozen=True)
class Standing:
    """How one storyline stands. It has a published version, a draft, both or neither."""

    slug: str
    latest: Storyline | None
    draft: UnpublishedStoryline | None

    @property
    def live(self) -> int | None:
        return self.latest.version if self.latest and self.latest.current else None

    @property
    def written(self) -> dict[str, Any]:
        if self.draft:
            return dict(self.draft.written)
        if self.latest:
            return draft_of(self.latest).model_dump()
        raise NotFound("storyline")

    @property
    def stamp(self) -> str:
        """Changes with every save, publication and withdrawal. Empty if there is no such storyline."""
        if not (self.latest or self.draft):
            return ""
        facts = [self.latest and self.latest.version, self.live, self.draft and self.draft.written]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


def guide_row(slug: str, *, locked: bool = False) -> Agent:
    if (row := agent_row(slug, locked=locked)).spec["kind"] != "guide":
        raise NotFound("guide")
    return row


def standings(row: Agent, **only: str) -> list[Standing]:
    latest = {each.slug: each for each in Storyline.objects.filter(agent=row, **only).order_by("version")}
    drafts = {each.slug: each for each in UnpublishedStoryline.objects.filter(agent=row, **only)}
    return [Standing(slug, latest.get(slug), drafts.get(slug)) for slug in sorted({*latest, *drafts})]


def standing_of(row: Agent, slug: str) -> Standing:
    return next(iter(standings(row, slug=slug)), Standing(slug, None, None))


def storyline_faults(row: Agent, written: object) -> list[Fault]:
    """All that stands in the way of publishing."""
    try:
        draft = parse(StorylineDraft, written)
    except Invalid as invalid:
        return list(invalid.faults)
    faults = list(draft.faults(AgentSpec.model_validate(row.spec)))
    others = dict(
        Storyline.objects.filter(agent=row, current=True)
        .exclude(slug=draft.slug)
        .values_list("start", "slug")
    )
    if draft.start == ALWAYS and ALWAYS in others:
        faults.append(
            Fault("bad_shape", "start", f'Only one storyline can start always, and "{others[ALWAYS]}" does.')
        )
    return faults


def storyline_row(standing: Standing) -> StorylineRow:
    written = standing.written
    return StorylineRow(
        slug=standing.slug,
        title=written["title"],
        start=written["start"],
        live=standing.live,
        has_draft=standing.draft is not None,
    )


def saved_storyline(row: Agent, standing: Standing) -> SavedStoryline:
    written = standing.written
    return SavedStoryline(
        **storyline_row(standing).model_dump(),
        stamp=standing.stamp,
        steps=written["steps"],
        faults=storyline_faults(row, written),
    )


@transaction.atomic
def save_draft(agent: str, draft: StorylineDraft, *, replacing: str, actor: str) -> Standing:
    """Its steps may have faults. Nobody meets it until it is published."""
    row, standing = _unchanged(agent, draft.slug, replacing)
    written = in_full(draft)
    UnpublishedStoryline.objects.update_or_create(agent=row, slug=draft.slug, defaults={"written": written})
    before = standing.written if standing.stamp else None
    audit(
        actor=actor,
        action="Saved draft storyline",
        subject=f"{agent}/{draft.slug}",
        before=before,
        after=written,
    )
    return standing_of(row, draft.slug)


@transaction.atomic
def publish_draft(agent: str, draft: StorylineDraft, *, replacing: str, actor: str) -> Standing:
    row, _ = _unchanged(agent, draft.slug, replacing)
    if faults := storyline_faults(row, draft):
        raise Invalid(faults)
    if Storyline.objects.filter(agent=row, current=True).exclude(slug=draft.slug).count() >= MAX_STORYLINES:
        raise Invalid(
            [Fault("too_many", "", f"An agent can have {MAX_STORYLINES} storylines. Withdraw one.")]
        )
    publish(row, draft, actor=actor)
    UnpublishedStoryline.objects.filter(agent=row, slug=draft.slug).delete()
    return standing_of(row, draft.slug)


@transaction.atomic
def discard_draft(agent: str, slug: str, *, replacing: str, actor: str) -> Standing:
    row, standing = _unchanged(agent, slug, replacing)
    if standing.draft:
        audit(
            actor=actor,
            action="Discarded draft storyline",
            subject=f"{agent}/{slug}",
            before=standing.written,
        )
        standing.draft.delete()
    return standing_of(row, slug)


@transaction.atomic
def withdraw_storyline(agent: str, slug: str, *, replacing: str, actor: str) -> Standing:
    row, standing = _unchanged(agent, slug, replacing)
    if standing.latest and standing.live:
        withdraw(row, standing.latest, actor=actor)
    return standing_of(row, slug)


def _unchanged(agent: str, slug: str, stamp: str) -> tuple[Agent, Standing]:
    row = guide_row(agent, locked=True)
    standing = standing_of(row, slug)
    if standing.stamp and not stamp:
        raise Invalid([Fault("taken", "slug", f'There is already a storyline called "{slug}".')])
    # Once a colleague has discarded it there is nothing to overwrite, and refusing would strand this work.
    if standing.stamp and standing.stamp != stamp:
        raise StaleRevision("Someone changed this storyline while you were editing.")
    return row, standing
