"""Wiring: settings, URLs, ASGI, the Celery app, commands and the demo."""
