"""The one error that setting up a program or a model ends in."""


class SetupError(Exception):
    """Its text is complete: it tells a person what was wrong and what to do."""
