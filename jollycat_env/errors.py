"""The one error for a user's mistake."""


class UsageError(ValueError):
    """Bad input: an argument, a flag, a file or an agent. The message names the cause.

    Any other exception, a plain `ValueError` included, is a fault of ours.
    """
