"""How much a tenant and its visitors may ask for."""
