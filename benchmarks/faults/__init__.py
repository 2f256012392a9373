"""A seeded run of clients against a deployment whose parts keep failing, and the proof of what held."""
