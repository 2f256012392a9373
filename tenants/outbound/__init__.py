"""The one way to call an address that a tenant supplies."""
