"""The operator console's pages that need to know what models are asked."""
