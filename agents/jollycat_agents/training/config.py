"""Settings, checked and worked out: all that a run needs to know before it starts."""

from collections.abc import Container
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.pool import Pool
from jollycat_agents.grading.roster import check_one_lineup
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.built_in.heuristics import Constant
from jollycat_agents.policies.loading.specs import (
    AgentLike,
    listed,
    load_agent,
    usual_opponent,
)
from jollycat_agents.table_flags import table_sizes
from jollycat_agents.training.method import ignores_the_limit, why_not_paired
from jollycat_agents.training.ranges import check_memory, with_checked_numbers
from jollycat_agents.training.settings import PAIRED, PLAIN, Settings
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_flag

_PROBE_GAMES = 200
_FEWEST_ROLLOUTS, _FEWEST_TABLES = 75, 64


@dataclass(frozen=True)
class RunConfig:
    """A run's settings, and what follows from them.

    Attributes:
        settings: In one normal form, with the rules read and every default filled in.
        setups: One for each table size, from the smallest.
        opponents: As the environment takes them. A user's own pool may go on changing.
        eval_opponent: The agent of `eval_vs`, against which the metrics are measured.
        steps: In whole rollouts, as is `every`, the steps between two rows of metrics.
        cut_short: Whether `max_rounds` is low enough to matter.
        why_plain: What made this a run of plain PPO, if no method was asked for.
    """

    settings: Settings
    setups: list[Options]
    opponents: Pool | tuple[AgentLike, ...] | None
    eval_opponent: Agent
    steps: int
    every: int
    cut_short: bool
    why_plain: str | None

    def opponent_agents(self) -> list[Agent]:
        return _loaded(self.opponents, self.eval_setup)

    @property
    def measured_setups(self) -> list[Options]:
        """Those of the last row of metrics. A solved policy plays at one table size only."""
        solved = getattr(self.eval_opponent.policy, "only_for_players", None)
        return self.setups[:1] if solved else self.setups

    @property
    def sizes(self) -> list[int]:
        return [setup.players for setup in self.setups]

    @property
    def eval_setup(self) -> Options:
        """The setup of metrics.csv: the smallest size."""
        return self.setups[0]


def settings_from(values: dict[str, Any]) -> Settings:
    names = [field.name for field in fields(Settings)]
    for name in values:
        if name not in names:
            raise UsageError(
                f"unknown setting {checks.brief(name)}{checks.suggestion(name, names)}"
            )
    return Settings(**values)


def make_config(settings: Settings, given: Container[str] = ()) -> RunConfig:
    """`given` names the settings that the user gave, whatever their values."""
    settings = with_checked_numbers(settings)
    checks.one_of("reward", settings.reward, ("win", "tokens"))
    vs: Any = settings.vs if isinstance(settings.vs, Pool) else _as_tuple(settings.vs)
    seats = _as_tuple(settings.seats)
    players = check_one_lineup(None if vs == () else vs, seats or None, settings.players)  # type: ignore[arg-type]
    setups = table_sizes(players, settings.rules, settings.tokens, settings.max_rounds)
    first, last, sizes = setups[0], setups[-1], [setup.players for setup in setups]
    if settings.tables is not None:
        checks.whole_number("tables", settings.tables, len(sizes), checks.MAX_TABLES)
    if seats and sizes != [len(seats) + 1]:
        raise UsageError(
            f"seats lists {len(seats)} agents, so it is for {len(seats) + 1} players only: "
            "leave out --players, or draw the seats with --pool"
        )
    eval_vs = usual_opponent(first.rules) if settings.eval_vs is None else settings.eval_vs
    opponents = vs if isinstance(vs, Pool) else Pool(vs) if vs else seats or None
    agents, cut_short = _loaded(opponents, first), limit_matters(last)
    if settings.paired is None:
        why_plain = why_not_paired(settings, agents, given)
        why_plain = why_plain or (ignores_the_limit(last.max_rounds) if cut_short else None)
        paired = why_plain is None
    else:
        why_plain, paired = None, check_flag("paired", settings.paired)
        if paired and (reason := why_not_paired(settings, agents)):
            raise UsageError(f"paired training {reason}: leave out --paired")
    defaults = _sized(PAIRED if paired else PLAIN, settings)
    normal = replace(
        settings,
        **{name: value for name, value in defaults.items() if getattr(settings, name) is None},
        players=",".join(map(str, sizes)),
        rules=first.rules,
        tokens=None,
        max_rounds=first.max_rounds,
        paired=paired,
        exact_gain=bool(settings.exact_gain),
        eval_vs=eval_vs,
        vs=vs,
        seats=seats,
        critic_hidden=checks.whole_numbers("critic_hidden", settings.critic_hidden, 1, 2048, 8),
        hidden=checks.whole_numbers("hidden", settings.hidden, 1, 2048, 8),
    )
    check_memory(normal, last)
    assert normal.tables
    rollout = normal.tables * normal.rollout_steps
    eval_opponent = load_agent(normal.eval_vs, first.rules, first.players)
    steps, every = (-(-count // rollout) * rollout for count in (normal.steps, normal.eval_every))
    return RunConfig(
        normal, list(setups), opponents, eval_opponent, steps, every, cut_short, why_plain
    )


def _sized(defaults: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """A policy needs many updates more than it needs large ones, so a short run halves them."""
    tables, batch_size = defaults["tables"], defaults["batch_size"]
    most = max(settings.steps / (_FEWEST_ROLLOUTS * settings.rollout_steps), _FEWEST_TABLES)
    most = max(most, 2 * (settings.batch_size or 0) / settings.rollout_steps - 1)  # a whole batch
    while settings.tables is None and tables > most:
        tables, batch_size = tables // 2, batch_size // 2
    return defaults | {"tables": tables, "batch_size": batch_size}


@lru_cache(maxsize=8)
def limit_matters(setup: Options) -> bool:
    """Whether some games last half of `max_rounds`. Their length hardly depends on who plays."""
    anyone = Agent("random", Constant(0.5))
    games = MatchGames(setup, 0, range(_PROBE_GAMES), anyone, Lineup((anyone,)))
    games.play()
    return 2 * int(games.arena.tables["round"].max()) > setup.max_rounds


def _loaded(opponents: Pool | tuple[AgentLike, ...] | None, setup: Options) -> list[Agent]:
    if isinstance(opponents, Pool):
        return [agent for agent, _ in opponents._agents(setup)]
    return [load_agent(spec, setup.rules, setup.players) for spec in opponents or ()]


def _as_tuple(agents: Any) -> tuple[AgentLike, ...]:
    return () if agents is None else tuple(listed(agents))
