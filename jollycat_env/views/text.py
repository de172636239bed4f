"""The table as plain text."""

from collections.abc import Sequence

from jollycat_env.kernel.game import TRUNCATED, WON
from jollycat_env.kernel.records import OUT
from jollycat_env.rules import Rules, is_jolly
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.views.last_round import moves_made
from jollycat_env.views.view import LastRound, Move


def seat_names(game: Game) -> list[str]:
    return [f"player_{seat}" for seat in range(game.options.players)]


def card_name(rules: Rules, rank: int) -> str:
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
    rules, table, names = game.options.rules, game.table, seat_names(game)
    lines = [describe_showdown(rules, game.last_round, names)] if game.last_round else []
    if game.outcome == WON:
        lines.append(f"{names[table['dealer']]} wins after {table['round']} rounds.")
    elif game.outcome == TRUNCATED:
        lines.append(f"No winner after {table['round']} rounds.")
    else:
        lines.append(f"Round {table['round'] + 1}")
    moves = moves_made(table)
    for seat, name in enumerate(names):
        position = table["position"][seat]
        line = f"{'>' if seat == game.seat else ' '} {name}  tokens {table['tokens'][seat]}"
        if position == OUT:
            line += "  out"
        elif game.seat != NOBODY:
            card = card_name(rules, table["cards"][position]) if viewer in (None, seat) else "?"
            note = describe_move(moves[position]) if position < len(moves) else ""
            line += f"  card {card:<9}  {'dealer' if seat == table['dealer'] else note}"
        lines.append(line.rstrip())
    return "\n".join(lines)
