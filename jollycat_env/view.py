"""The name under which pickles of version 0.1 ask for this."""

from jollycat_env.views.view import LastRound, Move, View

__all__ = ["LastRound", "Move", "View"]
