"""A game told line by line, as one seat sees it or with all cards open."""

from collections.abc import Iterator, Sequence

from jollycat_agents.arena.recorder import Replay
from jollycat_agents.play.replay import labels, play_back
from jollycat_env.kernel.game import MOVED, TRUNCATED, WON
from jollycat_env.kernel.records import OUT
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.views.last_round import moves_made
from jollycat_env.views.text import card_name, tell_move
from jollycat_env.views.view import LastRound


def narrate(game: Game, names: Sequence[str], viewer: int | None) -> Iterator[str]:
    """What has just happened: a move, and the showdown and the deal that may follow it."""
    if game.outcome != MOVED or game.table["turn"]:
        yield _move(game, names, viewer)
    if game.outcome != MOVED and game.last_round is not None:
        yield from _showdown(game, game.last_round, names)
        yield ""
    rounds = f"{game.table['round']:,} round{'s' * int(game.table['round'] != 1)}"
    if game.outcome == WON:
        yield f"{names[game.table['dealer']]} won after {rounds}."
    elif game.outcome == TRUNCATED:
        yield f"No winner after {rounds}."
    elif not game.table["turn"]:
        yield from _deal(game, names, viewer)


def narrate_replay(replay: Replay, viewer: int | None) -> Iterator[str]:
    names = labels(replay.names)
    for game in play_back(replay):
        yield from narrate(game, names, viewer)
    if game.seat != NOBODY:
        yield "The game was left unfinished."


def _deal(game: Game, names: Sequence[str], viewer: int | None) -> Iterator[str]:
    rules, table, width = game.options.rules, game.table, max(map(len, names))
    yield f"== Round {table['round'] + 1} ".ljust(60, "=")
    for position, seat in enumerate(table["order"][: table["living"]].tolist()):
        tokens = int(table["tokens"][seat])
        pile = "o" * tokens if rules.tokens <= 10 else f"{tokens:>3}"
        card = card_name(rules, table["cards"][position]) if viewer in (None, seat) else "?"
        role = "  dealer" if seat == table["dealer"] else ""
        room = min(rules.tokens, 10)
        yield f"  {names[seat]:<{width}}  tokens {pile:<{room}}  card {card}{role}"
    if gone := [name for seat, name in enumerate(names) if table["position"][seat] == OUT]:
        yield f"  Out: {', '.join(gone)}"
    yield ""


def _move(game: Game, names: Sequence[str], viewer: int | None) -> str:
    table = game.table if game.outcome == MOVED else game.showdown
    moves = moves_made(table)
    move, position = moves[-1], len(moves) - 1
    mover, neighbour = (
        int(table["order"][at % table["living"]]) for at in (position, position + 1)
    )
    line = tell_move(move, names[mover], names[neighbour])
    changed = {"trade": [mover, neighbour], "draw": [mover]}.get(move.kind, [])
    cards = table["cards"][table["position"]]
    held = {seat: card_name(game.options.rules, cards[seat]) for seat in changed}
    if viewer is not None and viewer in held:
        return f"  {line}. Card now: {held[viewer]}."
    if viewer is None and held:
        return f"  {line}. Cards now: {', '.join(f'{names[s]} has {held[s]}' for s in held)}."
    return f"  {line}."


def _showdown(game: Game, record: LastRound, names: Sequence[str]) -> Iterator[str]:
    rules, tokens, width = game.options.rules, game.showdown["tokens"], max(map(len, names))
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
