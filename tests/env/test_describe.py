"""The text is read back as a player would read it, and what it says is checked against games."""

import random
import re
from collections import Counter

import pytest

import jollycat_env
from jollycat_env import LastRound, Move, Rules, View, describe
from tests.env.playing import pick, read_state
from tests.env.test_search import K, T, played
from tests.env.views import EVERY_KIND, moments, view_of


def test_the_text_of_the_standard_game():
    env = played([3, 7, 4, 1, 9], [T, K, T, 2, T, T], later=[[2, 0, 8, 4, 5]], history=True)
    assert describe(view_of(env, "player_3")).split("\n") == [
        "Rules of the card game:",
        "- Each player starts with 5 tokens. A player with none is out, and is skipped. "
        "The last player with any wins.",
        "- The deck has 4 cards of each rank from 0 to 10. Each round, it is shuffled whole, and "
        "each player gets one hidden card. Then each makes one move, in seating order, the dealer "
        "last.",
        "- A player who is not the dealer may keep, or trade: swap cards with the next player. If "
        "that player holds rank 6 or higher, the trade is blocked: that card is shown to all, and "
        "no cards move.",
        "- The dealer may keep, or draw: discard the card and take the top one of the deck. "
        "Nothing blocks a draw.",
        "- At the showdown, all hands are shown, and each holder of the lowest rank pays a token.",
        "- But if two or more players hold a 0 (Jolly), nobody pays, and all who were out return "
        "with one token.",
        "- If paying would put everyone out, nobody pays. The next player who is in deals next.",
        "",
        "The situation:",
        "Last round: player_2 blocked player_1, showing 7; player_2 kept; player_3 traded with "
        "you; you drew. Showdown: player_1 3, player_2 7, player_3 1, you 9. Paid: player_3.",
        "Tokens, in seating order: you 5, player_1 5, player_2 5, player_3 4.",
        "Turn order of this round: player_2, player_3, you, player_1 (the dealer).",
        "Moves so far: player_2 traded with player_3; you blocked player_3, showing 8.",
        "You were dealt 8, and hold 8.",
        "It is your turn. Your legal moves: keep, or trade with player_1.",
    ]


def found(pattern, text):
    match = re.search(pattern, text)
    return match and match[1]


def deck_in(text):
    if even := re.search(r"(\d+) cards? of each rank from 0 to (\d+)", text):
        return dict.fromkeys(range(int(even[2]) + 1), int(even[1]))
    return {int(rank): int(n) for n, rank in re.findall(r"(\d+) cards? of rank (\d+)", text)}


def showdown_by(text, hands, tokens):
    """The tokens after a showdown of these hands, the dealer's last, by the text alone."""
    dealer, after = list(hands)[-1], list(tokens)
    if "if two or more players hold a 0" in text and list(hands.values()).count(0) >= 2:
        others = {seat: card for seat, card in hands.items() if card}
        hands = {"nobody pays": {}, "only the other players' cards count for who pays": others}[
            found(r"hold a 0 \(Jolly\), (.*), and all who were out return with one token", text)
        ]
        after = [count or 1 for count in tokens]
    losers = {seat for seat, card in hands.items() if card == min(hands.values())}
    if "A dealer who ties for it does not pay" in text and len(losers) > 1:
        losers -= {dealer}
    paid = [count - (seat in losers) for seat, count in enumerate(after)]
    return paid if any(paid) else after


@pytest.mark.parametrize("players", [2, 3, 5])
@pytest.mark.parametrize("kinds", range(3))
def test_whoever_plays_by_the_text_plays_the_kernels_game(kinds, players):
    rng = random.Random(0)
    for rules in [*EVERY_KIND[kinds::3], Rules.load("cuckoo")]:
        env = jollycat_env.env(players, rules=rules)
        env.reset(seed=rng.randrange(1000))
        text = describe(view_of(env), rules)
        assert deck_in(text) == {rank: n for rank, n in enumerate(rules.copies) if n}
        start = [int(found(r"starts with (\d+) token", text))] * players
        blocks_trade = int(found(r"that player holds rank (\d+) or higher", text) or 99)
        blocks_draw = int(found(r"top card is rank (\d+) or higher", text) or 99)
        assert ("Nothing blocks a trade" in text) == (blocks_trade == 99)
        assert ("Nothing blocks a draw" in text) == (blocks_draw == 99)
        tokens, next_dealer = start, None
        for _ in range(30):
            dealer, cards = read_state(env.state(), players, rules)
            assert next_dealer in (None, dealer)
            assert Counter(cards) <= Counter(deck_in(text))
            circle = [(dealer + 1 + step) % players for step in range(players)]
            order, shown = [seat for seat in circle if tokens[seat]], []
            for turn, seat in enumerate(order):
                assert env.agent_selection == f"player_{seat}"
                env.step(action := pick(rng, env.last()[0]["action_mask"]))
                assert action in (0, 2 if seat == dealer else 1)
                blocked = cards[turn + 1] >= (blocks_draw if seat == dealer else blocks_trade)
                shown.append(cards[turn + 1] if action == 1 and blocked else None)
                if action and not blocked:
                    cards[turn], cards[turn + 1] = cards[turn + 1], cards[turn]
            assert list(env.last_round().cards) == cards[:-1]
            assert [move.shown for move in env.last_round().moves] == shown
            tokens = showdown_by(text, dict(zip(order, cards, strict=False)), tokens)
            assert list(view_of(env).tokens) == tokens
            next_dealer = next(seat for seat in circle if tokens[seat])
            assert env.terminations["player_0"] == (tokens.count(0) == players - 1)
            if env.terminations["player_0"]:
                assert env.rewards[f"player_{next_dealer}"] == 1
                env.reset()
                tokens, next_dealer = start, None


def seats_in(words):
    return tuple(int(seat or 0) for seat in re.findall(r"you|player_(\d)", words or ""))


def moves_in(words, in_turn):
    moves = []
    for turn, told in enumerate([] if words == "none" else words.split("; ")):
        kind = found("(kept|traded|blocked|drew)", told)
        named = in_turn[turn : turn + (2 if kind in ("traded", "blocked") else 1)]
        assert seats_in(told) == (named[::-1] if kind == "blocked" else named)
        shown = found(r"showing (\d+)", told)
        kind = {"kept": "keep", "traded": "trade", "drew": "draw"}.get(kind, kind)
        moves.append(Move(kind, shown and int(shown)))
    return tuple(moves)


def view_in(text):
    text, last = text.replace(" (Jolly)", ""), None
    if showdown := found(r"Showdown: (.*?)\.", text):
        last = LastRound(
            seats_in(showdown),
            moves_in(found(r"Last round: (.*?)\.", text), seats_in(showdown)),
            tuple(map(int, re.findall(r" (\d+)", showdown))),
            seats_in(found(r"Paid: (.*?)\.", text)),
            seats_in(found(r"Back in: (.*?)\.", text)),
        )
    tokens = tuple(map(int, re.findall(r" (\d+)", found("Tokens, in seating order(.*)", text))))
    order = seats_in(found("Turn order of this round(.*)", text))
    card, dealt = found(r"and hold (\d+)", text), found(r"were dealt (\d+)", text)
    return View(
        card and int(card),
        dealt and int(dealt),
        None if "You are out" in text else order.index(0),
        len(tokens) - tokens.count(0),
        "you (the dealer)" in text,
        tokens,
        moves_in(found(r"Moves so far: (.*)\.", text), order),
        last,
    )


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("players", [2, 4, 7, 10])
def test_the_text_gives_back_the_view_and_so_tells_all_views_apart(players, history):
    for rules in EVERY_KIND[players % 7 :: 7]:
        for step, env in enumerate(moments(rules, players, 60, history)):
            seat = step * 11 // 3 % players
            view, mask = view_of(env, f"player_{seat}"), env._game.mask(seat)
            text = describe(view, rules)
            assert view_in(text) == view
            legal = found("Your legal moves: (.*)", text) or ""
            assert [word in legal for word in ("keep", "trade", "draw")] == mask.tolist()
            table = env._game.table
            order = tuple((table["order"][: table["living"]] - seat) % players)
            assert seats_in(found("Turn order of this round(.*)", text)) in ((), order)
            assert seats_in(legal) in ((), order[table["turn"] + 1 :][:1])
            assert seats_in(found("It is the turn of (.*),", text)) in ((), (order[table["turn"]],))


def test_games_that_differ_only_in_what_is_hidden_have_one_text():
    games = [played(deck, [K, T]) for deck in ([1, 4, 5, 3, 8], [9, 4, 5, 0, 2])]
    assert len({describe(view_of(env, "player_2")) for env in games}) == 1


def test_the_text_of_a_full_table_with_history_is_short():
    assert max(len(describe(view_of(env))) for env in moments(Rules(), 10, 100)) < 2200
