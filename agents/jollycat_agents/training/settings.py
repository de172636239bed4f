"""The settings of a training run. Each field is a flag of `train`.

The command line imports this file to print its help, so it imports nothing heavy. It parses a
field by its type, so one that also takes an object from Python has the type `Any`.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Settings:
    steps: int = 8_000_000
    """Decisions to learn from, rounded up to whole rollouts."""
    players: str | None = None
    """The table size (by default 4), or a range such as 4-10 for one network for them all."""
    vs: tuple[Any, ...] = ()  # or, from Python, a Pool
    """Train against these fixed opponents, drawn for each seat and game, not by self-play."""
    seats: tuple[Any, ...] = ()
    """Or against these, one for each other seat, from the learner's right."""
    init: Any = None
    """Start from this policy file or run's folder, which also sets the actor's widths."""
    rules: Any = "builtin:jolly_cat"
    """A preset's name or a TOML file."""
    tokens: int | None = None
    """Each player's tokens at the start, if not those of the rules."""
    max_rounds: int | None = None
    """Rounds after which a game is truncated. By default, far more than a game lasts."""
    reward: str = "win"
    """win, or for plain PPO, tokens: the change at each showdown."""
    paired: bool | None = None
    """Learn from both actions, played on the same cards with the luck taken out. This is the
    default, unless a setting or an opponent needs plain PPO."""
    seed: int = 0
    """The same seed and threads give the same weights."""

    tables: int | None = None
    """Tables played side by side: by default 1024, or fewer in a short run."""
    rollout_steps: int = 16
    """Steps at each table between updates."""
    batch_size: int | None = None
    """Decisions in each gradient step: by default 4096, or 2048 for plain PPO. It shrinks with the
    default tables."""
    epochs: int = 1
    """Passes over each rollout."""
    hidden: tuple[int, ...] = (64, 64)
    """The width of each hidden layer of the actor."""
    critic_hidden: tuple[int, ...] = (32, 32)
    """And of the critic."""
    learning_rate: float | None = None
    """The optimiser's rate at the start: by default 0.02, or 0.008 for plain PPO. It falls in
    a straight line to 0."""
    gamma: float = 1.0
    """For plain PPO: the discount from one decision of a seat to its next."""
    gae_lambda: float = 0.0
    """For plain PPO: 0 trusts the critic fully; later rounds add only the luck of their deals."""
    clip_range: float = 0.2
    """How far plain PPO lets one rollout move an action's probability."""
    ent_coef: float = 0.04
    """The weight of the entropy bonus at the start. It too falls to 0."""
    vf_coef: float = 4.0
    """For plain PPO: the weight of the critic's loss."""

    threads: int = 1
    """Threads for torch."""
    device: str = "cpu"
    """The torch device."""
    eval_every: int = 2**20
    """Steps between rows of metrics.csv and between checkpoints, rounded up to whole rollouts."""
    eval_games: int = 2000
    """The games behind a row's win rate, unless it is exact. From 1000, the luck is taken out."""
    eval_vs: Any = None
    """The opponent in those games: by default careful:4."""
    exact_gain: bool = True
    """Measure the gain (exploitability) too: exactly where that is quick, or else by sampling."""


# The defaults that depend on the method.
PAIRED: dict[str, Any] = {"tables": 1024, "batch_size": 4096, "learning_rate": 0.02}
PLAIN: dict[str, Any] = {"tables": 1024, "batch_size": 2048, "learning_rate": 0.008}
