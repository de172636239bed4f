"""What a picture shows. A scene is made from a `Sight`, so no hidden card can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

from jollycat_env.rules import Rules
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.view import LastRound, Move
from jollycat_env.views import text
from jollycat_env.views.sight import Sight, see_last_move, see_table


@dataclass(frozen=True)
class DrawnSeat:
    name: str
    tokens: int
    plays: bool  # in this round
    card: int | None = None  # None if face down
    move: Move | None = None
    neighbour: int | None = None  # the seat that it traded with, or was blocked by
    change: int = 0  # in tokens, at a showdown


@dataclass(frozen=True)
class Scene:
    seats: tuple[DrawnSeat, ...]
    viewer: int | None
    dealer: int
    round: int
    rules: Rules
    headline: str
    detail: str
    to_act: int | None = None
    showdown: bool = False
    winner: int | None = None
    next_card: int | None = None  # the viewer's, since the next round is dealt at once


def scenes(game: Game, viewer: int | None, names: Sequence[str] | None = None) -> list[Scene]:
    """What the latest move led to: its showdown if it had one, then the round in play if any."""
    names = names or text.seat_names(game)
    record = game.last_round if game.had_showdown else None
    ended = [_showdown(game, record, viewer, names)] if record else []
    return ended if game.seat == NOBODY else [*ended, _round(game, viewer, names)]


def _seats(
    sight: Sight, names: Sequence[str], record: LastRound | None = None
) -> tuple[DrawnSeat, ...]:
    return tuple(
        DrawnSeat(
            names[number],
            seat.tokens,
            seat.plays,
            card=seat.shown if seat.card is None else seat.card,
            move=seat.move,
            neighbour=seat.neighbour if seat.move and seat.move.kind != "keep" else None,
            change=(number in record.returned) - (number in record.paid) if record else 0,
        )
        for number, seat in enumerate(sight.seats)
    )


def _round(game: Game, viewer: int | None, names: Sequence[str]) -> Scene:
    sight = see_table(game, viewer)
    detail = f"{names[sight.dealer]} dealt"
    if sight.moves:
        mover = sight.order[len(sight.moves) - 1]
        detail = text.tell_move(sight.moves[-1], names[mover], names[game.seat])
    return Scene(
        seats=_seats(sight, names),
        viewer=viewer,
        dealer=sight.dealer,
        round=sight.showdowns + 1,
        rules=game.options.rules,
        headline=f"{names[game.seat]} to act",
        detail=detail,
        to_act=game.seat,
    )


def _showdown(game: Game, record: LastRound, viewer: int | None, names: Sequence[str]) -> Scene:
    ended, now = see_last_move(game, None), see_table(game, viewer)  # a showdown opens every hand
    paid, returned = ([names[seat] for seat in seats] for seats in (record.paid, record.returned))
    detail = f"{_few(paid)} paid" + (f"; {_few(returned)} came back" if returned else "")
    headline = "Jolly pair!" if returned else "Showdown"
    if game.is_won:
        headline = f"{names[now.dealer]} won!"
    elif game.is_truncated:
        headline = "No winner"
    return Scene(
        seats=_seats(ended, names, record),
        viewer=viewer,
        dealer=ended.dealer,
        round=ended.showdowns,
        rules=game.options.rules,
        headline=headline,
        detail=detail,
        showdown=True,
        winner=now.dealer if game.is_won else None,
        next_card=None if viewer is None or game.seat == NOBODY else now.seats[viewer].card,
    )


def _few(names: list[str]) -> str:
    return f"{len(names)} players" if len(names) > 2 else " and ".join(names) or "Nobody"
