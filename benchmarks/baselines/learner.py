"""What a baseline gives to the script that tunes, trains and grades it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Settings = dict[str, Any]


@dataclass(frozen=True)
class Trained:
    """An agent, the decisions that it was given, and those that it made in playouts besides."""

    agent: Any
    decisions: int
    rehearsed: int = 0


@dataclass(frozen=True)
class Learner:
    """A method of self-play at four players.

    Attributes:
        train: Takes the most decisions that it may be given, a seed, and settings.
        trials: The first trial's settings, and then what each later trial changes in the best so
            far. It takes a scale for batches and rollouts, which grows with the budget.
    """

    name: str
    note: str
    train: Callable[[int, int, Settings], Trained]
    trials: Callable[[int], list[Settings]]
    reads_hidden_cards: bool = False
