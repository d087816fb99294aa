"""The one kind of error that is the user's to fix."""


class InputError(ValueError):
    """Bad input. The message says what was expected, what came and what to do."""
