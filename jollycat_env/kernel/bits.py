"""The game's arithmetic, under plain names.

A set of seats or of positions is an integer with one bit for each. Nothing here branches, since a
processor cannot predict the cards, and a wrong guess costs more than the sums do.
"""

from jollycat_env.kernel.compiled import compiled


@compiled
def choose(condition: bool, yes: int, no: int) -> int:
    """`yes if condition else no`."""
    return no + (yes - no) * condition


@compiled
def first(count: int) -> int:
    """The set of 0 to count - 1."""
    return (1 << count) - 1


@compiled
def has(members: int, member: int) -> int:
    """1 if this member is in the set, and else 0. No set has the position `OUT`."""
    return members >> (member & 15) & 1


@compiled
def add_if(condition: int, members: int, member: int) -> int:
    return members | condition << member


@compiled
def without(members: int, others: int) -> int:
    return members & ~others


@compiled
def several(members: int) -> bool:
    """Whether the set has two members or more."""
    return members & (members - 1) != 0
