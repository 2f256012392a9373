"""The plan graph and its validator."""
