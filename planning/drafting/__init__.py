"""Asking a model for a plan, and reading its answer into a valid graph or its faults."""
