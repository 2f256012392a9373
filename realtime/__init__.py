"""Telling clients: the websocket, its frames, and the hub that feeds it."""
