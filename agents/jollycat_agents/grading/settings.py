"""The settings of `evaluate`, `compare`, `exploit` and `explain`. See ../settings.py."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from jollycat_agents.settings import PathLike, RoundLimit, Switch, TableSettings, WorkSettings

if TYPE_CHECKING:
    from jollycat_agents.arena.pool import Pool
    from jollycat_agents.policies.loading.specs import AgentLike

    Agents: TypeAlias = Sequence[AgentLike]
    Opponent: TypeAlias = AgentLike | Pool
    Opponents: TypeAlias = Opponent | Sequence[Opponent] | Mapping[str, Opponent]
else:  # on the command line, an agent is a spec
    AgentLike = Opponent = str
    Agents = Opponents = list[str]


# The positional arguments. A class lists these last among its bases, which puts their fields first.
@dataclass(frozen=True)
class _OneAgent:
    agent: AgentLike
    """A spec, such as careful:4, a run's folder or a file."""


@dataclass(frozen=True)
class _AgentOrNone:
    agent: AgentLike | None = None
    """A spec, such as careful:4, a run's folder or a file."""


@dataclass(frozen=True)
class _TwoAgents:
    a: AgentLike
    """A spec, such as careful:4, a run's folder or a file."""
    b: AgentLike
    """The agent to compare it with."""


@dataclass(frozen=True, kw_only=True)
class _Effort:
    precision: float | None = None
    """Reach a 95% interval of so many points either way, by the cheapest method."""
    games: int | None = None
    """Play so many games, in place of a precision."""


@dataclass(frozen=True, kw_only=True)
class GradingSettings(WorkSettings, TableSettings, _Effort):
    @property
    def half_width(self) -> float | None:
        """The precision as a fraction."""
        return None if self.precision is None else float(self.precision) / 100


@dataclass(frozen=True, kw_only=True)
class _Seating(RoundLimit):
    seats: Agents | None = None
    """An agent for each other seat, from the agent's right."""


@dataclass(frozen=True, kw_only=True)
class MatchSettings(_Seating, GradingSettings):
    exact: Switch = False
    """Insist on exact win rates; for up to five players."""
    adjust: bool | None = None
    """Take the luck of the cards out. It is on unless you turn it off."""


@dataclass(frozen=True, kw_only=True)
class EvaluateSettings(MatchSettings, _OneAgent):
    vs: Opponents | None = None
    """The opponents, each in a match of its own. By default the five heuristics."""
    replays: PathLike | None = None
    """Save the first games against each opponent in this folder."""
    replay_games: int = 10
    """How many of them."""
    overwrite: Switch = False
    """Replace the replays that are there."""


@dataclass(frozen=True, kw_only=True)
class CompareSettings(MatchSettings, _TwoAgents):
    vs: Opponent | None = None
    """The opponent in all other seats: by default careful:4."""


@dataclass(frozen=True, kw_only=True)
class ExploitSettings(_Seating, GradingSettings, _AgentOrNone):
    method: Literal["exact", "sampled", "learned"] | None = None
    """By default the cheapest that serves: learned only where no other method does."""
    steps: int = 6_000_000
    """How long a learned response trains."""
    out: PathLike | None = None
    """Save the response to this .safetensors file."""
    overwrite: Switch = False
    """Replace that file."""


@dataclass(frozen=True, kw_only=True)
class ExplainSettings(GradingSettings, _OneAgent):
    top: int = 8
    """How many mistakes to list."""
    method: Literal["exact", "sampled"] | None = None
    """By default exact where that is cheapest, and otherwise sampled."""
    out: PathLike | None = None
    """Also draw the chart into this .png file."""
    overwrite: Switch = False
    """Replace that file."""
