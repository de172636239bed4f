"""A trial: a match, played. A plain one has no baseline, and plays only the scored games.

To take the luck out, it has three sets of games. The pilot fits a baseline for each agent. The
spare games show how much spread is left. Only the third set is scored.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from jollycat_agents.arena import streams
from jollycat_agents.arena.games import GAMES_AT_ONCE
from jollycat_agents.grading import costs, pilot
from jollycat_agents.grading.batch import Played, Watch, play_batch
from jollycat_agents.grading.match import Match, batches, check_games, growing_batches
from jollycat_agents.grading.scores import Adjustment, Scores
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.workers.runner import Key, Players, Runner
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

SPARE_GAMES = 4000
_WORTH_THREADS = 0.15  # seconds


@dataclass(frozen=True)
class Trial:
    """With `whole_games`, a game that reaches the limit on the rounds is refused."""

    runner: Runner[Players]
    match: Match
    whole_games: bool = False
    watch: Watch | None = None

    def play(self, games: int, adjustment: Adjustment, recorded: int = 0) -> Iterator[Played]:
        """The scored games: a multiple of the table size. The first `recorded` become replays."""
        return self._play(games, growing_batches(games, self.match), adjustment.baselines, recorded)

    def score(self, games: int, adjustment: Adjustment = Adjustment()) -> Scores:
        scores = Scores(self.match, adjustment)
        for played in self.play(games, adjustment):
            scores.add(played)
        return scores

    def fit(self, agent: Key, games: int) -> Baseline:
        numbers = range(streams.PILOT, streams.PILOT + games)
        return pilot.fit_match(self.runner, self.match, agent, numbers)

    def prepare(self, games: int) -> Adjustment:
        """Fit the agents' own baselines, for a trial of about so many games."""
        size = pilot.pilot_size(games)
        fitted = Adjustment([self.fit(agent, size) for agent in self.match.agents])
        spare = list(self.spare(SPARE_GAMES, fitted.baselines, SPARE_GAMES // 2))
        return fitted.with_best_share(spare).with_spare(self.match, spare)

    def with_spare(self, adjustment: Adjustment, games: int) -> Adjustment:
        return adjustment.with_spare(self.match, self.spare(games, adjustment.baselines))

    def spare(
        self, games: int, baselines: Sequence[Baseline] = (), size: int = GAMES_AT_ONCE
    ) -> Iterator[Played]:
        games = check_games(games, self.match.options.players)
        return self._play(games, batches(games, streams.SPARE, size), baselines)

    def _play(
        self, games: int, parts: Iterator[range], baselines: Sequence[Baseline], recorded: int = 0
    ) -> Iterator[Played]:
        here, decisions, seconds = self.runner.is_here, 0, 0.0
        task = partial(play_batch, self.match, baselines)
        tasks = (partial(task, part, recorded, self.watch if here else None) for part in parts)
        cost = costs.of_games(self.match.options, games, len(baselines))
        for played in self.runner.map(tasks, are_small=cost < _WORTH_THREADS):
            if self.whole_games and played.truncated.any():
                raise too_long(self.match.options)
            if self.watch:  # a quick actor's single batch is too short to time
                decisions += played.actors_pace[0]
                seconds += played.actors_pace[1]
                self.watch(decisions, seconds)
            if len(played.seats):
                yield played
            if played.stopped_by:
                raise played.stopped_by


def too_long(options: Options) -> UsageError:
    return UsageError(
        f"under these rules some games outlast {options.max_rounds:,} rounds, and a game that is "
        "cut short has no winner: say where to stop with --max-rounds"
    )
