"""A notebook plan: drafted from research, reviewed, and then followed as its project builds and runs it."""
