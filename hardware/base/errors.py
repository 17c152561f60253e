"""The error for bad input."""


class InputError(Exception):
    """Something the user can mend. The message names the place and the cause, and is shown as it is."""
