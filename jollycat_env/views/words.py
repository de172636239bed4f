"""The rules and one seat's situation in plain words, for a language model or a person."""

from collections.abc import Iterator, Sequence

from jollycat_env.rules import DEFAULT_RULES, Rules, RulesLike
from jollycat_env.view import Move, View
from jollycat_env.views.fitting import fitting_game, tells_dealer
from jollycat_env.views.sight import see_table
from jollycat_env.views.text import card_name, counted, describe_showdown, tell_move


def describe(view: View, rules: RulesLike = DEFAULT_RULES) -> str:
    """The rules, all that `view` holds, and the legal moves, as text for a prompt.

    The viewer is "you", and the seats to its right are `player_1` and up, as in `redeal(view)`.
    The moves are called keep, trade and draw, which are the actions 0, 1 and 2.

    Args:
        view: What a seat sees of a running game, from `decode`.
        rules: The rules of that game: a `Rules`, a preset's name or the path of a TOML file.
    """
    rules = Rules.load(rules)
    situation = "\n".join(_situation(view, rules))
    return "\n".join(
        ["Rules of the card game:", *rules_in_words(rules), "", "The situation:", situation]
    )


def rules_in_words(rules: Rules) -> Iterator[str]:
    blocker = f"rank {rules.block_from} or higher"
    can_block = any(rules.copies[rules.block_from :])
    yield (
        f"- Each player starts with {counted(rules.tokens, 'token')}. A player with none is out, "
        "and is skipped. The last player with any wins."
    )
    yield (
        f"- The deck has {_deck(rules.copies)}. Each round, it is shuffled whole, and each player "
        "gets one hidden card. Then each makes one move, in seating order, the dealer last."
    )
    yield (
        "- A player who is not the dealer may keep, or trade: swap cards with the next player. "
        + (
            f"If that player holds {blocker}, the trade is blocked: that card is shown to all, "
            "and no cards move."
            if can_block
            else "Nothing blocks a trade."
        )
    )
    yield (
        "- The dealer may keep, or draw: discard the card and take the top one of the deck. "
        + (
            f"If the top card is {blocker}, the dealer keeps the old card instead."
            if can_block and rules.draw_blocked
            else "Nothing blocks a draw."
        )
    )
    yield (
        "- At the showdown, all hands are shown, and each holder of the lowest rank pays a token."
        + (" A dealer who ties for it does not pay." if rules.ties == "dealer_wins" else "")
    )
    if rules.jolly_pair != "off":
        payment = {
            "nobody_pays": "nobody pays",
            "next_lowest_pays": "only the other players' cards count for who pays",
        }
        yield (
            f"- But if two or more players hold a {card_name(rules, 0)}, "
            f"{payment[rules.jolly_pair]}, and all who were out return with one token."
        )
    yield "- If paying would put everyone out, nobody pays. The next player who is in deals next."


def _deck(copies: Sequence[int]) -> str:
    if len(set(copies)) == 1 and len(copies) > 1:
        return f"{counted(copies[0], 'card')} of each rank from 0 to {len(copies) - 1}"
    return ", ".join(
        f"{counted(count, 'card')} of rank {rank}" for rank, count in enumerate(copies) if count
    )


def _situation(view: View, rules: Rules) -> Iterator[str]:
    order = see_table(fitting_game(view, rules), 0).order
    names = ["you", *(f"player_{seat}" for seat in range(1, len(view.tokens)))]
    if (last := view.last_round) is not None:
        moves = _moves(last.moves, [names[seat] for seat in last.seats])
        yield f"Last round: {moves}. {describe_showdown(rules, last, names)}"
    tokens = (f"{name} {count}" for name, count in zip(names, view.tokens, strict=True))
    yield f"Tokens, in seating order: {', '.join(tokens)}."
    if tells_dealer(view):
        in_turn = [names[seat] for seat in order]
        yield f"Turn order of this round: {', '.join(in_turn)} (the dealer)."
    else:
        in_turn = [f"number {position + 1} in turn" for position in range(view.living)]
    yield f"Moves so far: {_moves(view.moves, in_turn) or 'none'}."
    if view.position is None:
        yield "You are out, and have no move."
        return
    yield f"You were dealt {card_name(rules, view.dealt)}, and hold {card_name(rules, view.card)}."
    if view.position != len(view.moves):
        yield f"It is the turn of {in_turn[len(view.moves)]}, so you have no move now."
    elif view.is_dealer:
        yield "It is your turn. Your legal moves: keep, or draw."
    else:
        neighbour = in_turn[len(view.moves) + 1]
        yield f"It is your turn. Your legal moves: keep, or trade with {neighbour}."


def _moves(moves: Sequence[Move], in_turn: Sequence[str]) -> str:
    return "; ".join(map(tell_move, moves, in_turn, [*in_turn[1:], ""]))
