"""The errors that are meant for users."""


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the fix."""


class Cancelled(Exception):
    """The user stopped the run."""
