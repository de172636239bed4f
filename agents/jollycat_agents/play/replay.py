"""A replay: a game's decks and moves, and the game that follows from them."""

from collections.abc import Iterator

from jollycat_agents.arena.recorder import Replay, Round, result_at
from jollycat_agents.printable import printable
from jollycat_env import layout
from jollycat_env.errors import UsageError
from jollycat_env.options import Options
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.views.sight import see_last_move, see_table

MAX_ROUNDS = 20_000
MAX_NAME = 200
_LABEL = 24


def check_recordable(options: Options) -> None:
    if options.max_rounds > MAX_ROUNDS:
        raise UsageError(f"a replay holds at most {MAX_ROUNDS:,} rounds: lower --max-rounds")


def labels(names: tuple[str, ...]) -> list[str]:
    """Names as they are printed: short, harmless, and with the seat's number if they repeat."""
    short = [printable(name) for name in names]
    short = [name if len(name) <= _LABEL else "..." + name[3 - _LABEL :] for name in short]
    return [f"{name} #{seat}" if short.count(name) > 1 else name for seat, name in enumerate(short)]


def play_back(replay: Replay) -> Iterator[Game]:
    """One `Game`, after the first deal and after each move. Refuses what the rules do not give."""
    game = Game(replay.options)
    game.reset(0, {"dealer": replay.dealer, "decks": [each.deck for each in replay.rounds]})
    yield game
    for number, recorded in enumerate(replay.rounds, 1):
        try:
            yield from _play_round(game, recorded, is_last=number == len(replay.rounds))
        except UsageError as error:
            raise UsageError(f"round {number}: {error}") from None
    if game.seat != NOBODY and see_table(game, None).showdowns == len(replay.rounds):
        raise UsageError(f"round {len(replay.rounds) + 1} is missing")
    result = result_at(game.table, game.outcome)
    if result != replay.result:
        raise UsageError(
            f"its result is not what its moves lead to: outcome {result.outcome}, "
            f"winner {result.winner}, tokens {list(result.tokens)}"
        )


def _play_round(game: Game, recorded: Round, is_last: bool) -> Iterator[Game]:
    if game.seat == NOBODY:
        raise UsageError("the game was already over")
    living, moves = len(see_table(game, None).order), len(recorded.moves)
    if len(recorded.deck) != living + 1:
        raise UsageError(f"{living} players take {living + 1} cards, not {len(recorded.deck)}")
    if moves > living or (moves < living and not is_last):
        raise UsageError(f"{living} players make {living} moves, not {moves}")
    for position, kind in enumerate(recorded.moves):
        game.play(layout.KEEP if kind == "keep" else game.exchange)
        made = see_last_move(game, None).moves[position].kind
        if made != kind:
            raise UsageError(f"move {position + 1} is {kind}, but the rules make it {made}")
        yield game
