"""What a picture shows. A scene holds no card that its viewer may not see, so none can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from jollycat_env.kernel.game import MOVED, TRUNCATED, WON, token_change
from jollycat_env.kernel.records import OUT, Record
from jollycat_env.rules import Rules
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.views import text
from jollycat_env.views.last_round import moves_made
from jollycat_env.views.view import Move


@dataclass(frozen=True)
class Seat:
    name: str
    tokens: int
    plays: bool  # in this round
    card: int | None = None  # None if face down
    move: Move | None = None
    neighbour: int | None = None  # the seat that it traded with, or was blocked by
    change: int = 0  # in tokens, at a showdown


@dataclass(frozen=True)
class Scene:
    seats: tuple[Seat, ...]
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
    shown = [] if game.outcome == MOVED else [_showdown(game, viewer, names)]
    return shown if game.seat == NOBODY else [*shown, _round(game, viewer, names)]


def _seats(table: Record, names: Sequence[str], face_up: set[int]) -> tuple[Seat, ...]:
    moves, seats = moves_made(table), []
    for seat, name in enumerate(names):
        position, tokens = int(table["position"][seat]), int(table["tokens"][seat])
        if position == OUT:
            seats.append(Seat(name, tokens, plays=False))
            continue
        move = moves[position] if position < len(moves) else None
        asked = move is not None and move.kind in ("trade", "blocked")
        card = int(table["cards"][position]) if seat in face_up else None
        neighbour = int(table["order"][position + 1]) if asked else None
        seats.append(Seat(name, tokens, True, card, move, neighbour))
    return tuple(seats)


def _round(game: Game, viewer: int | None, names: Sequence[str]) -> Scene:
    table = game.table
    moves, order = moves_made(table), table["order"].tolist()
    face_up = set(range(len(names))) if viewer is None else {viewer}
    for position, move in enumerate(moves, 1):
        passed_on = position < len(moves) and moves[position].kind == "trade"
        if move.kind == "blocked" and not passed_on:
            face_up.add(order[position])
    dealer = int(table["dealer"])
    detail = f"{names[dealer]} dealt"
    if moves:
        mover, neighbour = (names[seat] for seat in order[len(moves) - 1 : len(moves) + 1])
        detail = text.tell_move(moves[-1], mover, neighbour)
    return Scene(
        seats=_seats(table, names, face_up),
        viewer=viewer,
        dealer=dealer,
        round=int(table["round"]) + 1,
        rules=game.options.rules,
        headline=f"{names[game.seat]} to act",
        detail=detail,
        to_act=game.seat,
    )


def _showdown(game: Game, viewer: int | None, names: Sequence[str]) -> Scene:
    shown, table = game.showdown, game.table
    seats = tuple(
        replace(seat, change=token_change(shown, number))
        for number, seat in enumerate(_seats(shown, names, set(range(len(names)))))
    )
    paid = [seat.name for seat in seats if seat.change < 0]
    returned = [seat.name for seat in seats if seat.change > 0]
    detail = f"{_few(paid)} paid" + (f"; {_few(returned)} came back" if returned else "")
    winner = int(table["dealer"]) if game.outcome == WON else None
    headline = "Jolly pair!" if returned else "Showdown"
    if winner is not None:
        headline = f"{names[winner]} won!"
    elif game.outcome == TRUNCATED:
        headline = "No winner"
    position = OUT if viewer is None or game.seat == NOBODY else table["position"][viewer]
    return Scene(
        seats=seats,
        viewer=viewer,
        dealer=int(shown["dealer"]),
        round=int(shown["round"]),
        rules=game.options.rules,
        headline=headline,
        detail=detail,
        showdown=True,
        winner=winner,
        next_card=None if position == OUT else int(table["cards"][position]),
    )


def _few(names: list[str]) -> str:
    return f"{len(names)} players" if len(names) > 2 else " and ".join(names) or "Nobody"
