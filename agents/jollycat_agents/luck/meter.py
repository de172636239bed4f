"""Measuring the luck of games as they are played. Its mean is 0, whatever the baseline."""

from functools import lru_cache

import numpy as np

from jollycat_agents.arena.games import Games, MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.forecast import WHOLE_SETS, Forecast, build_forecast
from jollycat_agents.luck.rounds import Rounds, RoundWatcher
from jollycat_agents.luck.surprise import surprises
from jollycat_agents.luck.value_function import values_at, worth_of
from jollycat_env.arrays import Array

_ANY, _MOST_DEALERS = -1, 32  # a forecast for any dealer; and how many kinds may have their own
_STRIDE = 0xD1B54A32D192ED03  # any odd number: it leads from a game's key to unrelated ones


class Meter:
    """The luck of one seat in each game. Make it when the games are seated and not yet played.

    Each player is the baseline's kind of the same number. For players that its value function never
    met, `likes` gives the kind to take each for there.
    """

    def __init__(
        self, baseline: Baseline, games: Games, scored: Array, likes: Array | None = None
    ) -> None:
        self._baseline, self._deck = baseline, deck_of(baseline.options.rules)
        self._who = games.seated, games.table_seats(scored)
        self._alike = self._who if likes is None else (likes[games.seated], self._who[1])
        self._forecasts = _forecasts_of(baseline)
        self._tells_dealers = likes is None and 2 < len(baseline.habits) <= _MOST_DEALERS
        self._luck = np.zeros(len(scored))
        self._watcher = RoundWatcher(games.arena, self._add)

    def _add(self, rounds: Rounds) -> None:
        luck = np.empty(len(rounds.games))
        dealers = self._who[0][rounds.games, rounds.tables["dealer"]]
        dealers[(rounds.tables["living"] > WHOLE_SETS) | (not self._tells_dealers)] = _ANY
        for dealer in np.unique(dealers).tolist():
            if dealer not in self._forecasts:
                self._forecasts[dealer] = _forecast_for(self._baseline, dealer)
            some = rounds.take(chosen := np.flatnonzero(dealers == dealer))
            forecast = self._forecasts[dealer]
            found = surprises(self._deck, forecast, self._baseline.habits, some, *self._who)
            luck[chosen] = worth_of(self._baseline.value_function, some, found, *self._alike)
        np.add.at(self._luck, rounds.games, luck)  # in order, so that no sum depends on the batch

    def luck(self) -> Array:
        """How much the cards and the players' own dice have added to each game's result."""
        self._watcher.flush()
        return self._luck


def _forecast_for(baseline: Baseline, dealer: int) -> Forecast:
    """A forecast takes later movers for the mean opponent. But the dealer's move decides most,
    so among mixed opponents each kind of dealer has its own, for rounds with few players in."""
    own, others = baseline.own, baseline.others
    if dealer != _ANY:
        own, others = own[: WHOLE_SETS + 1], others[: WHOLE_SETS + 1].copy()
        living = np.arange(2, len(others))
        others[living, living - 1] = baseline.habits[dealer, living, living - 1]
    return build_forecast(deck_of(baseline.options.rules), own, others)


@lru_cache(maxsize=4)  # each takes up to 30 MB
def _forecasts_of(baseline: Baseline) -> dict[int, Forecast]:
    """By dealer. The meters of a trial's batches fill it and share it."""
    return {}


def luck_of_the_draw(
    baseline: Baseline, games: MatchGames, lineup: Lineup[object], draws: int
) -> Array:
    """How much better each game's opponents are to have than so many other draws from the pool."""
    tables, seats = games.arena.tables, games.table_seats(games.seats)
    luck = np.zeros(len(seats))
    if np.count_nonzero(lineup.weights or ()) > 1:
        actual = values_at(baseline.value_function, tables, games.seated, seats)
        for draw in range(1, draws + 1):
            keys = games.keys + np.uint64(draw * _STRIDE % 2**64)
            picks = lineup.draw(keys, baseline.options.players, own=len(lineup.members))
            kinds = games.by_table_seat(picks, games.seats)
            luck += actual - values_at(baseline.value_function, tables, kinds, seats)
    return luck / draws
