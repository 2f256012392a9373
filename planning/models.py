"""The agents' table."""

from django.db import models

from tenants.owned import TenantOwned


class Agent(TenantOwned):
    slug = models.SlugField(max_length=64)
    spec = models.JSONField(help_text="An AgentSpec.")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "slug"], name="one_agent_per_slug")]
