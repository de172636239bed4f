"""A decision's context: the little that a player's habits are taken to depend on."""

from jollycat_env.kernel.compiled import compiled

# The round has had only keeps, or its latest event was a swap, or a block. A player who has just
# been traded with has the context HANDED + the card that it lost.
QUIET, SWAPPED, STUCK, HANDED = range(4)


@compiled
def left_behind(context: int) -> int:
    """The next player's context after a keep."""
    return SWAPPED if context >= HANDED else context
