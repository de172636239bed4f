"""The settings of a training run. Each field is a flag of `train`.

The command line imports this file to print its help, so it imports nothing heavy.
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
    rules: Any = "jolly_cat"
    """A preset's name or a TOML file."""
    tokens: int | None = None
    """Each player's tokens at the start, if not those of the rules."""
    max_rounds: int = 1000
    """Rounds after which a game is truncated."""
    reward: str = "win"
    """win, or tokens for the change at each showdown."""
    paired: bool = False
    """Learn from both actions, played on the same cards with the luck taken out. It needs
    far fewer steps. By default its batch is 4096, and its learning rate 0.02."""
    seed: int = 0
    """The same seed and threads give the same weights."""

    tables: int = 1024
    """Tables played side by side."""
    rollout_steps: int = 16
    """Steps at each table between updates."""
    batch_size: int = 2048
    """Decisions in each gradient step."""
    epochs: int = 1
    """Passes over each rollout."""
    hidden: tuple[int, ...] = (64, 64)
    """The width of each hidden layer of the actor."""
    critic_hidden: tuple[int, ...] = (32, 32)
    """And of the critic."""
    learning_rate: float = 8e-3
    """The optimiser's rate at the start. It falls in a straight line to 0."""
    gamma: float = 1.0
    """The discount from one decision of a seat to its next."""
    gae_lambda: float = 0.0
    """0 trusts the critic fully; later rounds add only the luck of their deals."""
    clip_range: float = 0.2
    """How far PPO lets one rollout move an action's probability."""
    ent_coef: float = 0.04
    """The weight of the entropy bonus at the start. It too falls to 0."""
    vf_coef: float = 4.0
    """The weight of the critic's loss."""

    threads: int = 1
    """Threads for torch."""
    device: str = "cpu"
    """The torch device."""
    eval_every: int = 2**20
    """Steps between rows of metrics.csv and between checkpoints, rounded up to whole rollouts."""
    eval_games: int = 10_000
    """The most games behind each row's win rate. An adjusted rate may play only a tenth."""
    eval_vs: Any = None
    """The opponent in those games: by default careful:4."""
    exact_gain: bool = True
    """Measure the gain too: exactly where that is quick, and otherwise by sampling."""


# The defaults that differ for a paired run.
PAIRED: dict[str, Any] = {"batch_size": 4096, "learning_rate": 0.02}
