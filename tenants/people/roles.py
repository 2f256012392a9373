"""What a person can be in a tenant."""

from typing import Literal

PersonRole = Literal["admin", "developer", "analyst", "viewer"]

WORKSPACE_ROLES: frozenset[PersonRole] = frozenset({"admin", "developer", "analyst"})
