"""The table as plain text."""

from collections.abc import Sequence

from jollycat_env.rules import Rules, is_jolly
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.view import LastRound, Move
from jollycat_env.views.sight import see_table


def seat_names(game: Game) -> list[str]:
    return [f"player_{seat}" for seat in range(game.options.players)]


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}" + ("" if number == 1 else "s")


def card_name(rules: Rules, rank: int | None) -> str:
    if rank is None:
        return "?"
    return "0 (Jolly)" if is_jolly(rules, rank) else str(rank)


def describe_move(move: Move) -> str:
    if move.kind == "blocked":
        return f"blocked by {move.shown}"
    return {"keep": "kept", "trade": "traded", "draw": "drew"}[move.kind]


def tell_move(move: Move, mover: str, neighbour: str) -> str:
    if move.kind == "blocked":
        return f"{neighbour} blocked {mover}, showing {move.shown}"
    return f"{mover} {describe_move(move)}" + (f" with {neighbour}" if move.kind == "trade" else "")


def describe_showdown(rules: Rules, record: LastRound, names: Sequence[str]) -> str:
    cards = zip(record.seats, (card_name(rules, card) for card in record.cards), strict=True)
    parts = ["Showdown: " + ", ".join(f"{names[seat]} {card}" for seat, card in cards)]
    parts.append("Paid: " + (", ".join(names[seat] for seat in record.paid) or "nobody"))
    if record.returned:
        parts.append("Back in: " + ", ".join(names[seat] for seat in record.returned))
    return ". ".join(parts) + "."


def describe_table(game: Game, viewer: int | None = None) -> str:
    """The table as one seat sees it, or with all cards open."""
    rules, sight, names = game.options.rules, see_table(game, viewer), seat_names(game)
    lines = [describe_showdown(rules, game.last_round, names)] if game.last_round else []
    if game.is_won:
        lines.append(f"{names[sight.dealer]} wins after {counted(sight.showdowns, 'round')}.")
    elif game.is_truncated:
        lines.append(f"No winner after {counted(sight.showdowns, 'round')}.")
    else:
        lines.append(f"Round {sight.showdowns + 1}")
    for number, seat in enumerate(sight.seats):
        line = f"{'>' if number == game.seat else ' '} {names[number]}  tokens {seat.tokens}"
        if not seat.plays:
            line += "  out"
        elif game.seat != NOBODY:
            note = describe_move(seat.move) if seat.move else ""
            note = "dealer" if number == sight.dealer else note
            line += f"  card {card_name(rules, seat.card):<9}  {note}"
        lines.append(line.rstrip())
    return "\n".join(lines)
