"""How much a run may measure, so that measuring takes at most a third of its time.

Every cost is counted in steps of learning, and is worked out from sizes and never from a clock.
So a seed gives the same metrics on any machine, and however often its run is stopped.
"""

from dataclasses import dataclass

from jollycat_agents.solver.size import size_of
from jollycat_agents.training.plan import Plan
from jollycat_env.options import Options

_SHARE = 0.42  # of the steps learned; a half would be a third of the run
# The least that is worth playing. A gain's games are divided by the table size.
_PILOT, _SPARE, _SCORED, _GAIN_GAMES = 300, 200, 1000, 200
_LARGEST_PILOT, _LARGEST_SCALE, _LAST_ROW_WEIGHT = 4000, 50, 4
# Costs: for each decision of a game, for each information set, and to draw and save a row.
_FIT, _SCORE, _WEIGH, _SETUP_GAMES = 0.45, 0.24, 2.0, 200
_EXACT_RATE, _EXACT_BOTH, _SAVE = 0.17, 0.45, 40_000


@dataclass(frozen=True)
class Effort:
    """What one row measures at one table size.

    Attributes:
        exact: Whether to compute what can be computed, and to play games only for the rest.
        adjusted: Whether a sampled win rate has the luck taken out.
        pilot: The games behind each baseline.
        games: The scored games behind the win rate.
        gain_games: Those behind a sampled gain. With none, the row has an exact gain or no gain.
    """

    setup: Options
    exact: bool
    adjusted: bool
    pilot: int
    spare: int
    games: int
    gain_games: int


def efforts(plan: Plan, step: int) -> list[Effort]:
    """For the row at this step. The last row may have every table size; others have the smallest.

    The budget buys, in this order: a win rate for each row, a gain for the last one, the other
    table sizes, gains for more rows, exact figures for more rows, and then more games.
    """
    first, *others = plan.setups
    wanted, last = plan.settings.exact_gain, -(-plan.steps // plan.every)
    row = step // plan.every if step % plan.every == 0 and step < plan.steps else last
    rate, gain, exact = _rate_cost(first), wanted * _gain_cost(first), _exact_cost(first, wanted)
    left = _SHARE * plan.steps - (last + 1) * (_SAVE + rate)
    plain = left < 0 and plan.settings.eval_games < _SCORED

    always_exact = wanted and first.players <= 4 and exact is not None
    upgrade = max(exact - rate - gain, 1) if always_exact and exact else 0
    left -= gain + upgrade
    rest = sum(_rate_cost(setup) + wanted * _gain_cost(setup) for setup in others)
    # A solved policy can judge one table size only.
    if rest > left or getattr(plan.judge.policy, "only_for_players", None):
        others, rest = [], 0
    starts_exact = always_exact and not others
    left -= rest + starts_exact * (gain + upgrade)
    gains = _bought(left, gain, last - starts_exact)
    left -= gains * gain
    exacts = _bought(left, upgrade, last - 1)
    left -= exacts * upgrade

    earlier = last * rate + gains * gain - exacts * (rate + gain)
    latest = rest + (0 if always_exact else rate + gain)
    more = max(left, 0) / (earlier + _LAST_ROW_WEIGHT * latest)
    scale = 1 + more * (_LAST_ROW_WEIGHT if row == last else 1)
    has_gain = wanted and (_is_among(row, gains + 1, last) if row else gains == last)
    is_exact = always_exact and (_is_among(row, exacts + 1, last) if row else starts_exact)
    return [
        _effort(plan, setup, scale, exact=is_exact and setup is first, gain=has_gain, plain=plain)
        for setup in (first, *(others if row == last else ()))
    ]


def _effort(
    plan: Plan, setup: Options, scale: float, *, exact: bool, gain: bool, plain: bool
) -> Effort:
    cost = _exact_cost(setup, plan.settings.exact_gain)
    exact |= cost is not None and cost <= scale * (_rate_cost(setup) + gain * _gain_cost(setup))
    scale, most = min(scale, _LARGEST_SCALE), plan.settings.eval_games
    return Effort(
        setup,
        exact=exact,
        adjusted=not plain,
        pilot=min(round(scale * _PILOT), _LARGEST_PILOT),
        spare=min(round(scale * _SPARE), _LARGEST_PILOT),
        # Adjusted, a tenth of the games that were asked for still beat all of them plain.
        games=min(max(round(scale * _SCORED), most // 10), most),
        gain_games=gain * max(round(scale * _GAIN_GAMES / setup.players), 20),
    )


def _bought(left: float, price: float, most: int) -> int:
    return min(int(max(left, 0) / price), most) if price else 0


def _is_among(row: int, count: int, last: int) -> bool:
    """Whether it is one of so many rows that are evenly spaced, and end with the last."""
    return row * count // last > (row - 1) * count // last


def _decisions(setup: Options) -> float:
    """Roughly those of one game."""
    return min(setup.rules.tokens * setup.players, setup.max_rounds) * (setup.players + 2) / 1.6


def _rate_cost(setup: Options) -> float:
    return _decisions(setup) * (_FIT * (_PILOT + _SETUP_GAMES) + _SCORE * (_SPARE + _SCORED))


def _gain_cost(setup: Options) -> float:
    return _decisions(setup) * (2 * _FIT * (_PILOT + _SETUP_GAMES) + _WEIGH * _GAIN_GAMES)


def _exact_cost(setup: Options, with_gain: bool) -> float | None:
    size = size_of(setup.rules, setup.players)
    return (
        size.information_sets * (_EXACT_BOTH if with_gain else _EXACT_RATE) if size.quick else None
    )
