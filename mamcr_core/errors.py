"""The errors that are meant for users."""


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the fix."""


class Unrepeatable(InputError):
    """A saved audit's model cannot be fitted again as it was."""


class Cancelled(Exception):
    """The user stopped the run."""
