"""What a person can be in a tenant."""

from typing import Literal

PersonRole = Literal["admin", "developer", "analyst", "viewer"]

WORKSPACE_ROLES: frozenset[PersonRole] = frozenset({"admin", "developer", "analyst"})

ROLE_RIGHTS: dict[PersonRole, str] = {
    "admin": "Everything, including people and keys",
    "developer": "Changes agents, and uses the workspace",
    "analyst": "The notebook workspace only",
    "viewer": "Reads the admin site, and changes nothing",
}
