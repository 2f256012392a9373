"""Checklist items, and reading their values from what people write."""
