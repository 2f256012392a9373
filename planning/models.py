"""Agents and their storylines, with every version of each."""

from django.db import models
from django.db.models.functions import Now

from tenants.owned import TenantOwned


class Agent(TenantOwned):
    slug = models.SlugField(max_length=64)
    version = models.PositiveIntegerField(default=1)
    spec = models.JSONField(help_text="An AgentSpec.")
    knowledge = models.JSONField(default=list, help_text="A list of Documents.")
    knowledge_digest = models.CharField(max_length=64, blank=True)

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "slug"], name="one_agent_per_slug")]


class Version(TenantOwned):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()
    at = models.DateTimeField(db_default=Now())
    actor = models.CharField(max_length=200)

    class Meta(TenantOwned.Meta):
        abstract = True

    @property
    def author(self) -> str:
        return self.actor.removeprefix("person:")


class AgentVersion(Version):
    config = models.JSONField(help_text="An AgentConfig.")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["agent", "version"], name="one_config_per_version")]


class UnpublishedStoryline(TenantOwned):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    slug = models.SlugField(max_length=64)
    written = models.JSONField(help_text="A StorylineDraft, whose steps may have faults.")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["agent", "slug"], name="one_draft_per_storyline")]


class Storyline(Version):
    """One published version. Only `current` ever changes."""

    slug = models.SlugField(max_length=64)
    start = models.TextField(blank=True, help_text='"always", when it applies, or empty for the API alone.')
    graph = models.JSONField()
    current = models.BooleanField(default=True)

    class Meta(TenantOwned.Meta):
        constraints = [
            models.UniqueConstraint(fields=["agent", "slug", "version"], name="one_storyline_per_version"),
            models.UniqueConstraint(
                fields=["agent", "slug"], condition=models.Q(current=True), name="one_current_storyline"
            ),
        ]
