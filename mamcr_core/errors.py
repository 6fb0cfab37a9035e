"""The errors and warnings that are meant for users."""


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the fix."""


class InputWarning(UserWarning):
    """New rows differ from the audited table. The message names the column, the cause and the count."""


class RunFailed(InputError):
    """The machine, and not the input, stopped a run. The message says what to do."""


class Cancelled(Exception):
    """The user stopped the run."""
