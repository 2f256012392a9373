"""The demo: example tenants, a local model, and the programs that it and the tests run."""
