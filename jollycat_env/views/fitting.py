"""From a `View` back to a game that gives it, refusing any that no game gives.

The cards that the view tells of are put where they were dealt, and its moves are played on that
deal as a scenario. So the kernel itself judges the view, and meets only values that were checked.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.layout import KEEP
from jollycat_env.options import Options
from jollycat_env.rules import Rules, check_players
from jollycat_env.running_game import NOBODY, Game
from jollycat_env.view import LastRound, Move, View
from jollycat_env.views.decoding import decode

_MAX_ROUNDS = 1000  # as in `env()`


def fitting_game(view: View, rules: Rules) -> Game:
    """A running game in which seat 0 has this view. Callers share it, and must not change it.

    What the view does not tell is arbitrary: the hidden cards, and see `tells_dealer`.
    """
    if not isinstance(view, View):
        raise UsageError(f"view must be a View, not {checks.brief(view)}: use decode(observation)")
    try:
        hash(view)
    except TypeError:
        raise UsageError("a View holds numbers and tuples, and no list or array") from None
    if view.living == 1:
        raise UsageError("this view is of a game that is over: only one player is in")
    try:
        return _fit(view, rules)
    except UsageError as error:
        raise UsageError(
            f"no game under these rules gives this view: {error}. "
            "If it comes from a game with other rules, pass those as rules="
        ) from None


def tells_dealer(view: View) -> bool:
    """A seat that is out has no position, and can tell the dealer only from the round before."""
    return view.position is not None or view.last_round is not None


@lru_cache(maxsize=256)  # a search asks about one view many times
def _fit(view: View, rules: Rules) -> Game:
    tokens = checks.whole_numbers("tokens", view.tokens, 0, rules.tokens, checks.MAX_PLAYERS)
    players = check_players(rules, len(tokens), "the number of seats")
    seats_in = [seat for seat in range(players) if tokens[seat]]
    if view.living != len(seats_in) or len(seats_in) < 2:
        raise UsageError(f"living is {checks.brief(view.living)}, with tokens {tokens}")
    _check_moves("moves", view.moves, len(seats_in) - 1, rules)
    position, known = 0, {}
    if tokens[0]:
        position = checks.whole_number("position", view.position, 0, len(seats_in) - 1)
        known[position] = _check_card("dealt", view.dealt, rules)
        known[_origins(view.moves, players)[position]] = _check_card("card", view.card, rules)
    deal = _deal(known, view.moves, players, rules)

    game = Game(Options(rules, players, _MAX_ROUNDS, False, False, view.last_round is not None))
    if view.last_round is None:
        game.reset(0, {"tokens": tokens, "dealer": seats_in[-1 - position], "decks": [deal]})
    else:
        _play_last_round(game, view.last_round, tokens, deal)
    _play(game, view.moves)
    if decode(game.features(0), rules) != view:
        raise UsageError("its cards, moves and seats contradict each other")
    return game


def _play_last_round(game: Game, last: LastRound, tokens: Sequence[int], then: list[int]) -> None:
    """Start the game with this round, which leaves these tokens. `then` is the next deal."""
    rules, players = game.options.rules, game.options.players
    if not isinstance(last, LastRound):
        raise UsageError(f"last_round must be a LastRound, not {checks.brief(last)}")
    seats, paid, returned = (
        checks.whole_numbers(f"last_round.{name}", getattr(last, name), 0, players - 1, players)
        for name in ("seats", "paid", "returned")
    )
    cards = checks.whole_numbers("last_round.cards", last.cards, 0, len(rules.copies) - 1, players)
    _check_moves("last_round.moves", last.moves, players, rules)
    before = [count + (seat in paid) - (seat in returned) for seat, count in enumerate(tokens)]
    if 2 <= len(seats) == len(cards) == len(last.moves) and max(before) <= rules.tokens:
        for known in _showdown_places(last.moves, cards):
            try:
                deal = _deal(known, last.moves, players, rules)
                game.reset(0, {"tokens": before, "dealer": seats[-1], "decks": [deal, then]})
            except UsageError:
                continue
            _play(game, last.moves)
            if game.last_round == last and game.seat != NOBODY:
                return
    raise UsageError("its last_round cannot have been played, or cannot have left these tokens")


def _showdown_places(moves: Sequence[Move], cards: Sequence[int]) -> Iterator[dict[int, int]]:
    """Where in the deal a showdown's cards may have been. Nobody sees if a draw was blocked."""
    origins = _origins(moves, len(cards))
    if moves[-1].kind == "draw":
        yield dict(zip([*origins[: len(cards) - 1], len(cards)], cards, strict=True))
    yield dict(zip(origins, cards, strict=False))


def _origins(moves: Sequence[Move], players: int) -> list[int]:
    """For each position, the place in the deal of the card that these trades leave there."""
    places = list(range(players + 1))
    for mover, move in enumerate(moves):
        if move.kind == "trade":
            places[mover], places[mover + 1] = places[mover + 1], places[mover]
    return places


def _deal(known: dict[int, int], moves: Sequence[Move], players: int, rules: Rules) -> list[int]:
    """A deal with the known and the shown cards, which allows these moves if any such deal does.

    Those who were traded with get the lowest cards left, and all other places the highest.
    """
    shown = {mover + 1: move.shown for mover, move in enumerate(moves) if move.shown is not None}
    deal = shown | known
    left = Counter(dict(enumerate(rules.copies)))
    left.subtract(deal.values())
    for rank, count in left.items():
        if count < 0:
            raise UsageError(f"it has more cards of rank {rank} than the deck")
    rest = list(left.elements())
    for place in range(players + 1):
        if place not in deal:
            traded_with = 0 < place <= len(moves) and moves[place - 1].kind == "trade"
            deal[place] = rest.pop(0 if traded_with else -1)
    return [deal[place] for place in range(players + 1)]


def _play(game: Game, moves: Sequence[Move]) -> None:
    for move in moves:
        if game.seat != NOBODY:
            game.play(KEEP if move.kind == "keep" else game.exchange)


def _check_card(name: str, card: object, rules: Rules) -> int:
    return checks.whole_number(name, card, 0, len(rules.copies) - 1)


def _check_moves(name: str, moves: object, most: int, rules: Rules) -> None:
    if not isinstance(moves, tuple) or not all(isinstance(move, Move) for move in moves):
        raise UsageError(f"{name} must be a tuple of Move, not {checks.brief(moves)}")
    if len(moves) > most:
        raise UsageError(f"{name} has {len(moves)} items; the most is {most}")
    for move in moves:
        if move.shown is not None:
            _check_card("a shown card", move.shown, rules)
