"""AG-UI 1.0: a conversation's log as that protocol's runs and events."""
