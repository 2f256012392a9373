"""The one locale of the server's pages."""
