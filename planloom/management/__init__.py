"""Django's home for commands."""
