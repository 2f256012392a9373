"""Review, which notebook plans and some teams' plans wait in: revisions, notes and verdicts."""
