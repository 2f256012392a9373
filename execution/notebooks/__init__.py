"""A notebook plan: drafted from research and, after review, followed as its project builds and runs it."""
