"""Playing one batch of a match's games, wherever a worker runs it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from jollycat_agents.arena.counting import Counted
from jollycat_agents.arena.games import NO_WINNER, MatchGames
from jollycat_agents.arena.recorder import Recorder, Replay
from jollycat_agents.grading.match import Match
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.meter import Meter, luck_of_the_draw
from jollycat_agents.policies.actor import ActorError
from jollycat_agents.policies.agent import is_actor
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.workers.runner import Key, Players
from jollycat_env.arrays import Array

Watch: TypeAlias = Callable[[int, float], None]  # hears the actors' decisions, and the seconds


@dataclass(frozen=True)
class Played:
    """A batch of deals. The arrays are by agent first, and by deal last.

    Attributes:
        stopped_by: What ended the batch early. It then holds the whole games that came before.
    """

    seats: Array
    won: Array
    luck: Array  # by agent, baseline and deal
    rounds: Array
    truncated: Array
    counts: Array  # by agent: its decisions, and its illegal actions
    replays: Sequence[Replay] = field(default_factory=list)
    stopped_by: BaseException | None = None
    actors_pace: tuple[int, float] = (0, 0.0)  # their decisions in any seat, and the seconds


def play_batch(
    match: Match,
    baselines: Sequence[Baseline],
    numbers: range,
    recorded: int,
    watch: Watch | None,
    players: Players,
) -> Played:
    """Each agent's games of these numbers. Those numbered below `recorded` become replays."""
    counted: dict[Key, Counted] = {
        key: Counted(players[key]) for key in (*match.agents, *match.lineup.members)
    }
    parts, replays, kept = [], [], len(numbers[: max(recorded - numbers.start, 0)])
    for agent in match.agents:
        games = match.seat(counted, agent, numbers)
        draws = [luck_of_the_draw(b, games, match.lineup, match.other_draws) for b in baselines]
        meters = [Meter(baseline, games, games.seats) for baseline in baselines]
        recorder = Recorder(games.arena, kept) if kept else None
        if match.at_once is None:
            games.play()
            ended, error = len(numbers), None
        else:
            ended, error = _play_in_order(games, match.at_once, numbers, counted, watch)
        if error and agent != match.agents[-1]:
            raise error  # the other agent has played none of these deals
        luck = [draw + meter.luck() for draw, meter in zip(draws, meters, strict=True)]
        winners, rounds = games.winners(), games.arena.tables["round"]
        parts.append((1.0 * (winners == games.seats), luck, rounds, winners == NO_WINNER))
        replays += list(map(recorder.replay, range(min(kept, ended)))) if recorder else []
    if error:
        ended -= ended % match.options.players
    won, lucks, lengths, cut = (np.array(part)[..., :ended] for part in zip(*parts, strict=True))
    counts = np.array(
        [(counted[key].decisions, counted[key].illegal_actions) for key in match.agents]
    )
    pace = _actors_pace(counted)
    return Played(games.seats[:ended], won, lucks, lengths, cut, counts, replays, error, pace)


def _actors_pace(counted: dict[Key, Counted]) -> tuple[int, float]:
    actors = [player for player in counted.values() if is_actor(player)]
    return sum(actor.decisions for actor in actors), sum(actor.seconds for actor in actors)


def _play_in_order(
    games: MatchGames,
    at_once: int,
    numbers: range,
    counted: dict[Key, Counted],
    watch: Watch | None,
) -> tuple[int, BaseException | None]:
    """How many games at the front have ended, and what stopped the rest.

    Later games that happen to have ended do not count, since they would be the short ones.
    """
    ended = 0
    try:
        for ended in games.play_in_order(at_once):  # noqa: B007  (its last value is the answer)
            if watch:
                watch(*_actors_pace(counted))
    except ActorError as error:
        named = PolicyError(f"in game {numbers[games.asked[error.row]]}, {error}")
        named.__cause__ = error.__cause__
        return ended, named
    except KeyboardInterrupt as interrupt:
        return ended, interrupt
    return ended, None
