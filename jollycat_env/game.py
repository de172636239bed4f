"""The name under which pickles of version 0.1 ask for this."""

from jollycat_env.running_game import Game

__all__ = ["Game"]
