"""The event log: its one way to write, and reading it back."""
