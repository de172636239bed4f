"""A game told line by line, as one seat sees it or with all cards open."""

from collections.abc import Iterator, Sequence

from jollycat_agents.arena.recorder import Replay
from jollycat_agents.play.replay import labels, play_back
from jollycat_env.rules import Rules
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.view import LastRound
from jollycat_env.views.sight import Sight, see_last_move, see_table
from jollycat_env.views.text import card_name, counted, tell_move


def narrate(game: Game, names: Sequence[str], viewer: int | None) -> Iterator[str]:
    """What has just happened: a move, and the showdown and the deal that may follow it."""
    rules, moved, now = game.options.rules, see_last_move(game, viewer), see_table(game, viewer)
    if moved.moves:
        yield _move(rules, moved, names, viewer)
    if game.had_showdown and game.last_round is not None:
        yield from _showdown(rules, moved, game.last_round, names)
        yield ""
    rounds = counted(now.showdowns, "round")
    if game.is_won:
        yield f"{names[now.dealer]} won after {rounds}."
    elif game.is_truncated:
        yield f"No winner after {rounds}."
    elif not now.moves:
        yield from _deal(rules, now, names)


def narrate_replay(replay: Replay, viewer: int | None) -> Iterator[str]:
    names = labels(replay.names)
    for game in play_back(replay):
        yield from narrate(game, names, viewer)
    if game.seat != NOBODY:
        yield "The game was left unfinished."


def _deal(rules: Rules, sight: Sight, names: Sequence[str]) -> Iterator[str]:
    width, room = max(map(len, names)), min(rules.tokens, 10)
    yield f"== Round {sight.showdowns + 1} ".ljust(60, "=")
    for seat in sight.order:
        tokens, card = sight.seats[seat].tokens, card_name(rules, sight.seats[seat].card)
        pile = "o" * tokens if rules.tokens <= 10 else f"{tokens:>3}"
        role = "  dealer" if seat == sight.dealer else ""
        yield f"  {names[seat]:<{width}}  tokens {pile:<{room}}  card {card}{role}"
    if gone := [name for seat, name in enumerate(names) if seat not in sight.order]:
        yield f"  Out: {', '.join(gone)}"
    yield ""


def _move(rules: Rules, sight: Sight, names: Sequence[str], viewer: int | None) -> str:
    move, mover = sight.moves[-1], sight.order[len(sight.moves) - 1]
    neighbour = sight.order[len(sight.moves) % len(sight.order)]
    line = tell_move(move, names[mover], names[neighbour])
    changed = {"trade": [mover, neighbour], "draw": [mover]}.get(move.kind, [])
    held = {seat: card_name(rules, sight.seats[seat].card) for seat in changed}
    if viewer is not None and viewer in held:
        return f"  {line}. Card now: {held[viewer]}."
    if viewer is None and held:
        return f"  {line}. Cards now: {', '.join(f'{names[s]} has {held[s]}' for s in held)}."
    return f"  {line}."


def _showdown(rules: Rules, sight: Sight, record: LastRound, names: Sequence[str]) -> Iterator[str]:
    tokens, width = [seat.tokens for seat in sight.seats], max(map(len, names))
    yield ""
    yield "  Showdown"
    for seat, card in zip(record.seats, record.cards, strict=True):
        left = f"{tokens[seat]} left" if tokens[seat] else "out"
        note = f"paid a token: {left}" if seat in record.paid else ""
        yield f"    {names[seat]:<{width}}  {card_name(rules, card):<9}  {note}".rstrip()
    if not record.paid:
        yield "  Nobody paid."
    if record.returned:
        yield f"  A Jolly pair! Back in: {', '.join(names[seat] for seat in record.returned)}."
