"""Programs that are timed, or that make load. Each runs in a process of its own."""
