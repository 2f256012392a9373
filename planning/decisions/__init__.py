"""The small, closed questions that the quick model answers."""
