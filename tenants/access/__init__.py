"""Who is calling: API keys and conversation tokens."""
