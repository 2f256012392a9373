"""Plans that are built and run as notebooks."""
