"""The planloom commands."""
