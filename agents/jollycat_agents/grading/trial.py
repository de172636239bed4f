"""A trial: a match, played. A plain one has no baseline, and plays only the scored games.

To take the luck out, it has three sets of games. The pilot fits a baseline for each agent. The
spare games show how much spread is left. Only the third set is scored.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from jollycat_agents.arena import streams
from jollycat_agents.arena.games import GAMES_AT_ONCE, NO_WINNER
from jollycat_agents.arena.recorder import Recorder
from jollycat_agents.grading import pilot
from jollycat_agents.grading.match import Match, batches, check_games
from jollycat_agents.grading.scores import Adjustment, Played, Scores
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.meter import Meter, luck_of_the_draw
from jollycat_agents.progress import Report
from jollycat_agents.workers.runner import Key, Players, Runner
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

SPARE_GAMES = 4000


@dataclass(frozen=True)
class Trial:
    """With `whole_games`, a game that reaches the limit on the rounds is refused."""

    runner: Runner[Players]
    match: Match
    whole_games: bool = False

    def score(
        self,
        games: int,
        adjustment: Adjustment = Adjustment(),
        report: Report = lambda *_: None,
        recorded: int = 0,
    ) -> Scores:
        """`games` must be a multiple of the table size. The first `recorded` become replays."""
        scores = Scores(self.match, adjustment)
        for played in self._play(batches(games), adjustment.baselines, recorded):
            scores.add(played)
            report(scores.games, "")
        return scores

    def fit(self, agent: Key, games: int) -> Baseline:
        numbers = range(streams.PILOT, streams.PILOT + games)
        return pilot.fit_match(self.runner, self.match, agent, numbers)

    def prepare(self, games: int) -> Adjustment:
        """Fit the agents' own baselines, for a trial of about so many games."""
        size = min(max(games, pilot.SMALL_PILOT), pilot.FULL_PILOT)
        fitted = Adjustment([self.fit(agent, size) for agent in self.match.agents])
        spare = list(self.spare(SPARE_GAMES, fitted.baselines, SPARE_GAMES // 2))
        return fitted.with_best_share(spare).with_spare(self.match, spare)

    def with_spare(self, adjustment: Adjustment, games: int) -> Adjustment:
        return adjustment.with_spare(self.match, self.spare(games, adjustment.baselines))

    def spare(
        self, games: int, baselines: Sequence[Baseline] = (), size: int = GAMES_AT_ONCE
    ) -> Iterator[Played]:
        games = check_games(games, self.match.options.players)
        return self._play(batches(games, streams.SPARE, size), baselines)

    def _play(
        self, parts: Iterator[range], baselines: Sequence[Baseline], recorded: int = 0
    ) -> Iterator[Played]:
        tasks = (partial(play_batch, self.match, baselines, part, recorded) for part in parts)
        for played in self.runner.map(tasks):
            if self.whole_games and played.truncated.any():
                raise too_long(self.match.options)
            yield played


def play_batch(
    match: Match, baselines: Sequence[Baseline], numbers: range, recorded: int, players: Players
) -> Played:
    """Each agent's games of these numbers. Those numbered below `recorded` become replays."""
    parts, replays, kept = [], [], len(numbers[: max(recorded - numbers.start, 0)])
    for agent in match.agents:
        games = match.seat(players, agent, numbers)
        draws = [luck_of_the_draw(baseline, games, match.lineup) for baseline in baselines]
        meters = [Meter(baseline, games, games.seats) for baseline in baselines]
        recorder = Recorder(games.arena, kept) if kept else None
        winners = games.play(one_at_a_time=match.one_at_a_time)
        luck = [draw + meter.luck() for draw, meter in zip(draws, meters, strict=True)]
        rounds = games.arena.tables["round"]
        parts.append((1.0 * (winners == games.seats), luck, rounds, winners == NO_WINNER))
        replays += list(map(recorder.replay, range(kept))) if recorder else []
    won, lucks, lengths, truncated = map(np.array, zip(*parts, strict=True))
    return Played(games.seats, won, lucks, lengths, truncated, replays)


def too_long(options: Options) -> UsageError:
    return UsageError(
        f"under these rules some games outlast {options.max_rounds:,} rounds, and a game that is "
        "cut short has no winner: say where to stop with --max-rounds"
    )
