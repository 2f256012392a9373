"""Agents: what a tenant configures, and finding one."""
