"""Walking a guided plan with the user: one step at a time, on evidence."""
