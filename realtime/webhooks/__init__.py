"""Webhooks: what the log says of plans, sent to a tenant's own servers."""
