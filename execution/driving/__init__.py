"""Carrying work out: the driver of one stream, and the engine that runs the drivers."""
