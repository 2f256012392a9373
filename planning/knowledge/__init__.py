"""What an agent knows, and the check that its replies keep to it."""
