"""A table as one viewer sees it. This is the one place that hides cards from a viewer.

The text, the pictures, the narration and the terminal all start from a `Sight`, which holds no card
that its viewer may not see. A viewer is a seat, or `None` for someone who sees every hand.
"""

from dataclasses import dataclass

from jollycat_env.kernel.records import OUT, Record
from jollycat_env.running_game import Game
from jollycat_env.view import Move
from jollycat_env.views.last_round import moves_made


@dataclass(frozen=True)
class Seat:
    tokens: int
    plays: bool  # in this round
    card: int | None = None  # if the viewer may look at this hand
    shown: int | None = None  # the card that it showed in a block, while it still holds it
    move: Move | None = None
    neighbour: int | None = None  # the seat that it trades with; None for the dealer


@dataclass(frozen=True)
class Sight:
    seats: tuple[Seat, ...]
    order: tuple[int, ...]  # the seats that play this round, in turn order
    moves: tuple[Move, ...]  # so far, in turn order
    showdowns: int  # so far in this game

    @property
    def dealer(self) -> int:
        return self.order[-1]


def see_table(game: Game, viewer: int | None) -> Sight:
    """The round in play. After a win, the winner is its dealer and only player."""
    return _see(game.table, viewer)


def see_last_move(game: Game, viewer: int | None) -> Sight:
    """The round in which the latest move was made, even if the next has been dealt since."""
    return _see(game.showdown if game.had_showdown else game.table, viewer)


def _see(table: Record, viewer: int | None) -> Sight:
    order, moves = tuple(table["order"][: table["living"]].tolist()), moves_made(table)
    seats = []
    for seat in range(table["players"]):
        position, tokens = int(table["position"][seat]), int(table["tokens"][seat])
        if position == OUT:
            seats.append(Seat(tokens, plays=False))
            continue
        move = moves[position] if position < len(moves) else None
        exchanged = move is not None and move.kind in ("trade", "draw")
        from_left = moves[position - 1] if 0 < position <= len(moves) else None
        seats.append(
            Seat(
                tokens,
                plays=True,
                card=int(table["cards"][position]) if viewer in (None, seat) else None,
                shown=from_left.shown if from_left and not exchanged else None,
                move=move,
                neighbour=order[position + 1] if position + 1 < len(order) else None,
            )
        )
    return Sight(tuple(seats), order, moves, int(table["round"]))
