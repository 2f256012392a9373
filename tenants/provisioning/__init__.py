"""Tenants, endpoints and assignments as an operator sets them, from the console or from a bundle."""
