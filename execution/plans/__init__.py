"""One run of a plan: its events, rules and view."""
