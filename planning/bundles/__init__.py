"""Bundles: tenants, endpoints and agents described in one file."""
