"""What the planner learns before it drafts: from project files and from outside sources."""
