"""Runs untrusted cells in a sandboxed Jupyter kernel."""
