"""The rules of the game, each under its own name. See docs/rules.md."""

from jollycat_env.checks import MAX_RANKS
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import NOBODY_PAYS, OUT, PAIR_OFF, Record
from jollycat_env.layout import BLOCKED, DRAW, KEEP, TRADE

JOLLY = 0

# What a step led to.
MOVED, SHOWDOWN, WON, TRUNCATED = range(4)


@compiled
def start_game(rules: Record, table: Record) -> None:
    table.game_key = chance.child_key(table.stream_key, table.game)
    table.round = 0
    for seat in range(table.players):
        table.tokens[seat] = rules.tokens
    table.dealer = chance.first_dealer_draw(table, table.players)
    deal(rules, table)


@compiled
def right_of(table: Record, seat: int) -> int:
    return 0 if seat + 1 == table.players else seat + 1


@compiled
def set_turn_order(table: Record) -> None:
    """Those who are in act in turn, from the dealer's right round to the dealer."""
    living = 0
    seat = table.dealer + 0
    for _ in range(table.players):
        seat = right_of(table, seat)
        is_in = table.tokens[seat] > 0
        table.order[living] = seat
        table.position[seat] = living if is_in else OUT
        living += is_in
    table.living = living


@compiled
def deal(rules: Record, table: Record) -> None:
    """One card for each player who is in, and one on top of the deck."""
    set_turn_order(table)
    # Shuffling for every seat, in or out, keeps the loops predictable and deals the same cards.
    chance.shuffle(rules, table, table.players + 1)
    for position in range(table.players + 1):
        table.cards[position] = table.dealt[position]
    table.turn = 0


@compiled
def blocks(rules: Record, card: int) -> bool:
    return bool(card >= rules.block_from)


@compiled
def exchange_action(table: Record) -> int:
    """The action other than keep that is legal now."""
    return DRAW if table.turn == table.living - 1 else TRADE


@compiled
def trade(rules: Record, table: Record) -> int:
    mine, theirs = table.cards[table.turn], table.cards[table.turn + 1]
    if blocks(rules, theirs):
        return BLOCKED
    table.cards[table.turn], table.cards[table.turn + 1] = theirs, mine
    return TRADE


@compiled
def draw(rules: Record, table: Record) -> int:
    top = table.cards[table.living]
    if not (rules.draw_blocked and blocks(rules, top)):
        table.cards[table.turn] = top
    return DRAW


@compiled
def move(rules: Record, table: Record, action: int) -> None:
    """The seat to act makes its one move of the round. The action must be legal."""
    made = KEEP
    if action == TRADE:
        made = trade(rules, table)
    elif action == DRAW:
        made = draw(rules, table)
    table.moves[table.turn] = made
    table.turn += 1


@compiled
def shown_card(table: Record, position: int) -> int:
    """The card that blocked the move at this position. A blocker still holds what it was dealt."""
    return int(table.dealt[position + 1])


@compiled
def judge(rules: Record, table: Record) -> tuple[int, bool]:
    """Who has to pay (one bit for each position), and whether the cards hold a Jolly pair."""
    jollies = 0
    for position in range(table.living):
        jollies += table.cards[position] == JOLLY
    pair = jollies >= 2 and rules.jolly_pair != PAIR_OFF
    if pair and rules.jolly_pair == NOBODY_PAYS:
        return 0, True
    lowest, losers = MAX_RANKS, 0
    for position in range(table.living):
        card = table.cards[position]
        if not (pair and card == JOLLY):
            losers = losers * (card >= lowest) | (card <= lowest) << position
            lowest = min(lowest, card)
    but_dealer = losers & ~(1 << (table.living - 1))
    return (but_dealer if rules.dealer_wins and but_dealer else losers), pair


@compiled
def settle(table: Record, losers: int, pair: bool) -> int:
    """Take the losers' tokens and bring back those whom a pair returns. Gives the number in."""
    returned = 0
    if pair:
        for seat in range(table.players):
            if table.tokens[seat] == 0:
                table.tokens[seat] = 1
                returned |= 1 << seat
    survivors = 0
    for position in range(table.living):
        survivors += table.tokens[table.order[position]] > (losers >> position & 1)
    if survivors == 0:  # a payment that would put everyone out is cancelled
        losers = 0
    paid = 0
    for position in range(table.living):
        pays = losers >> position & 1
        table.tokens[table.order[position]] -= pays
        paid |= pays << table.order[position]
    table.paid, table.returned = paid, returned
    living = 0
    for seat in range(table.players):
        living += table.tokens[seat] > 0
    return living


@compiled
def showdown(rules: Record, table: Record) -> int:
    """Show the cards and settle. Gives the number of players who are in afterwards."""
    losers, pair = judge(rules, table)
    table.round += 1
    return settle(table, losers, pair)


@compiled
def pass_deal(table: Record) -> None:
    seat = right_of(table, table.dealer + 0)
    while table.tokens[seat] == 0:
        seat = right_of(table, seat)
    table.dealer = seat


@compiled
def next_round(rules: Record, table: Record, living: int) -> None:
    """After a showdown, pass the deal and deal. A winner just keeps the cards it won with."""
    pass_deal(table)
    if living > 1:
        deal(rules, table)
    else:
        position = table.position[table.dealer]
        table.cards[0], table.dealt[0] = table.cards[position], table.dealt[position]
        set_turn_order(table)
        table.turn = 0


@compiled
def outcome_of(table: Record, living: int, max_rounds: int) -> int:
    if living == 1:
        return WON
    return TRUNCATED if table.round >= max_rounds else SHOWDOWN


@compiled
def token_change(table: Record, seat: int) -> int:
    """What the latest showdown did to this seat's tokens."""
    return int((table.returned >> seat & 1) - (table.paid >> seat & 1))


@compiled
def reward(table: Record, seat: int, outcome: int, by_tokens: bool) -> float:
    """This seat's reward for a step that ended in a showdown."""
    if by_tokens:
        return float(token_change(table, seat))
    if outcome != WON:
        return 0.0
    return 1.0 if table.tokens[seat] > 0 else float(-1.0 / (table.players - 1))
