"""Changing agents and storylines: versions, drafts, and their pages on the admin site."""
