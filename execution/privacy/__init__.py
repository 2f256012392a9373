"""End users' data: exporting it, erasing it, and keeping it no longer than a tenant wants."""
