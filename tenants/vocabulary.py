"""The fixed sets of words that tenants, keys and endpoints are described in."""

from typing import Literal

Tier = Literal["free", "pro"]
Feature = Literal["dynamic_planner"]
KeyRole = Literal["admin", "developer", "server", "client"]
ModelRole = Literal["chat", "quick", "planning", "planning_fallback"]
Api = Literal["openai", "ollama", "azure", "anthropic"]

PRO_FEATURES: frozenset[Feature] = frozenset({"dynamic_planner"})
