"""Plays scripted conversations against a server, over its public API, and checks what comes of them."""
