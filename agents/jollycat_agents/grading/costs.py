"""What work costs, in seconds of one core, with agents as fast as the built-in ones.

Costs follow from sizes and never from a clock, so a request gets the same plan on any machine.
"""

import math

from jollycat_agents.progress import in_words, rounded
from jollycat_agents.solver.size import size_of
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

LONGEST_WAIT = 24 * 3600
ASKED_AGAIN = 20  # the questions of a sampled gain, as a multiple of its games' decisions
# For each decision: to play it in a batch, to play it alone, to measure its luck, and to fit it.
_PLAY, _PLAY_ALONE, _MEASURE, _FIT = 0.25e-6, 20e-6, 0.35e-6, 0.8e-6
# For each information set: to ask an agent about it, and to find a best response.
_ASK, _RESPOND = 0.3e-6, 1.4e-6


def decisions(options: Options) -> float:
    """In a game, by all seats. It has about a round for each token, at a table that thins out."""
    rounds = min(0.9 * options.players * options.rules.tokens, options.max_rounds)
    return rounds * (options.players + 2) / 1.6


def of_games(options: Options, games: float, baselines: int = 0, *, alone: bool = False) -> float:
    return games * decisions(options) * ((_PLAY_ALONE if alone else _PLAY) + baselines * _MEASURE)


def of_pilot(options: Options, games: float) -> float:
    return games * decisions(options) * (_PLAY + _FIT)


def of_exact_rates(options: Options, agents: int) -> float:
    """For ever, where the game is too large."""
    size = size_of(options.rules, options.players)
    return size.information_sets * agents * _ASK if size.feasible else math.inf


def of_exact_gain(options: Options) -> float:
    return of_exact_rates(options, 1) * (1 + _RESPOND / _ASK)


def of_sampled_gain(options: Options, games: float) -> float:
    return games * 1.5e-5 * options.players**3 * math.sqrt(options.rules.tokens / 5)


def refuse_if_too_long(half_width: float, games: int, core_seconds: float, workers: int) -> None:
    if core_seconds / workers > LONGEST_WAIT:
        raise UsageError(
            f"a precision of {100 * half_width:g} points needs about {rounded(games):,} games, "
            f"which is {in_words(core_seconds / workers)} on {workers} "
            f"worker{'s' * (workers > 1)} even for built-in agents; twice that --precision needs "
            "a quarter of the time"
        )
