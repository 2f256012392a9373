"""What should happen: agents, the plan graph and its validator, routing and drafting."""
