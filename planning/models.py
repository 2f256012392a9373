"""Agents, and the published versions of their storylines."""

from django.db import models

from tenants.owned import TenantOwned


class Agent(TenantOwned):
    slug = models.SlugField(max_length=64)
    spec = models.JSONField(help_text="An AgentSpec.")
    knowledge = models.JSONField(default=list, help_text="A list of Documents.")
    knowledge_digest = models.CharField(max_length=64, blank=True)

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "slug"], name="one_agent_per_slug")]


class Storyline(TenantOwned):
    """One published version. Only `current` ever changes."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    slug = models.SlugField(max_length=64)
    version = models.PositiveIntegerField()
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
