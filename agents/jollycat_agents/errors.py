"""The game's `UsageError`, which this package offers too."""

from jollycat_env.errors import UsageError as UsageError
