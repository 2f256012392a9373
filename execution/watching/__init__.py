"""The admin site's pages for watching: conversations, plans, approvals, charts and users' data."""
