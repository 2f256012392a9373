"""A chat in a terminal. It is a client like any other, and imports nothing that needs Django's settings."""
