"""Saying what training will cost: its steps at once, and its time at the speed of the first."""

from jollycat_agents.grading import costs
from jollycat_agents.policies.agent import is_actor
from jollycat_agents.progress import in_words, is_long, remark, rounded
from jollycat_agents.solver.size import size_of
from jollycat_agents.threads import thread_count
from jollycat_agents.training.config import RunConfig
from jollycat_agents.training.metrics import GAIN_SEATS, SMALL_GAME, answers_quickly
from jollycat_env.options import Options

_MANY_STEPS = 200_000  # fewer take only a moment, unless an opponent is slow
_LONG_ENOUGH = 1.5  # seconds


def announce_steps(config: RunConfig, done: int = 0, *, games: int | None = None) -> None:
    """A learned response has no metrics, and plays so many `games` afterwards."""
    steps, opponents = config.steps - done, config.opponent_agents()
    actors = [agent for agent in opponents if is_actor(agent)]
    work = f"{steps:,} steps of training"
    if actors:
        others = sum(config.sizes) / len(config.sizes) - 1
        work += f", with about {rounded(steps * others):,} decisions by the opponents"
    if games:
        work += f", and then about {rounded(games):,} games"
    if by_actor := games is None and is_actor(config.eval_opponent):
        games = (_rows_left(config, done) + (done == 0)) * config.settings.eval_games
        work += f", and {games:,} games against {config.eval_opponent.name} for the metrics"
    if steps > 0 and (steps >= _MANY_STEPS or actors or by_actor):
        remark(f"To do: {work}.")


class FirstSteps:
    """Says once how long the rest will take.

    Attributes:
        row_seconds: What a row of metrics took. It counts only against a user's agent, since a
            first row is otherwise mostly loading.
    """

    def __init__(self, config: RunConfig, show: bool, *, measured: bool = True) -> None:
        self._config, self._is_due, self._measured = config, show, measured
        self._first: tuple[int, float] | None = None
        self.row_seconds = 0.0

    def hear(self, steps: int, seconds: float) -> None:
        """The very first step may compile or load, so the speed is that of those after it."""
        config, self._first = self._config, self._first or (steps, seconds)
        more, spent = steps - self._first[0], seconds - self._first[1]
        if not (self._is_due and more and spent > _LONG_ENOUGH):
            return
        left, self._is_due = (config.steps - steps) * spent / more, False
        if self._measured:
            row = self.row_seconds
            if answers_quickly(config.eval_opponent) or not row:
                row = _of_a_row(config, config.eval_setup, exact=False)
            left += (_rows_left(config, steps) - 1) * row
            left += sum(max(_of_a_row(config, s, exact=True), row) for s in config.measured_setups)
        if is_long(left):
            remark(f"At the speed of its first steps, training takes {in_words(left)} more.")


def _rows_left(config: RunConfig, done: int) -> int:
    return -(-config.steps // config.every) - done // config.every


def _of_a_row(config: RunConfig, setup: Options, *, exact: bool) -> float:
    size = size_of(setup.rules, setup.players)
    if size.quick and (exact or size.information_sets <= SMALL_GAME):
        gain = costs.of_exact_gain(setup)
    else:
        gain = costs.of_sampled_gain(setup, GAIN_SEATS / setup.players)
    rate = costs.of_pilot(setup, config.settings.eval_games)
    return (rate + gain * config.settings.exact_gain) / thread_count()
