"""The errors for a user's mistakes."""


class UsageError(ValueError):
    """Bad input: an argument, a flag, a file or an agent. The message names the cause.

    Any other exception, a plain `ValueError` included, is a fault of ours.
    """


def no_game(method: str) -> RuntimeError:
    return RuntimeError(f"no game is running: call reset() before {method}()")
