"""A project: its notebook, its files, and all work on its kernel."""
