"""A small embedding model, whose sense of what is alike steadies a model that hesitates."""
