"""The rules of the game, each under its own name. See docs/rules.md."""

from jollycat_env.checks import MAX_RANKS
from jollycat_env.kernel import bits, chance
from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.kernel.records import NOBODY_PAYS, OUT, PAIR_OFF, Record, players_at
from jollycat_env.layout import BLOCKED, DRAW, TRADE

JOLLY = 0

# What a step led to.
MOVED, SHOWDOWN, WON, TRUNCATED = range(4)


@compiled
def start_game(rules: Record, table: Record) -> None:
    table.game_key = chance.child_key(table.stream_key, table.game)
    table.round = 0
    for seat in range(players_at(table)):
        table.tokens[seat] = rules.tokens
    table.dealer = chance.first_dealer_draw(table, players_at(table))
    deal(rules, table)


@compiled
def right_of(table: Record, seat: int, steps: int) -> int:
    """The seat so many steps to the right, in or out, up to once round the table."""
    return whole(seat + steps - players_at(table) * (seat + steps >= players_at(table)))


@compiled
def next_in(table: Record, seat: int) -> int:
    """The first seat to the right of this one that is in."""
    seat = whole(table.right[whole(seat)])
    while table.tokens[seat] == 0:
        seat = whole(table.right[seat])
    return seat


@compiled
def set_turn_order(table: Record) -> None:
    """Those who are in act in turn, from the dealer's right round to the dealer."""
    dealer, living = whole(table.dealer), 0
    for step in range(players_at(table)):
        seat = right_of(table, dealer, step + 1)
        is_in = table.tokens[seat] > 0
        table.order[whole(living)] = seat
        table.position[seat] = bits.choose(is_in, living, OUT)
        living += is_in
    table.living = living


@compiled
def deal(rules: Record, table: Record) -> None:
    """One card for each player who is in, and one on top of the deck."""
    set_turn_order(table)
    # Shuffling for every seat, in or out, keeps the loops predictable and deals the same cards.
    chance.shuffle(rules, table, players_at(table) + 1)
    table.turn = 0


@compiled
def blocks(rules: Record, card: int) -> bool:
    return bool(card >= rules.block_from)


@compiled
def exchange_action(table: Record) -> int:
    """The action other than keep that is legal now."""
    return DRAW if table.turn == table.living - 1 else TRADE


@compiled
def trade(rules: Record, theirs: int, action: int) -> bool:
    """Whether this action swaps cards with a right-hand neighbour who holds `theirs`."""
    return (action == TRADE) & (not blocks(rules, theirs))


@compiled
def draw(rules: Record, top: int, action: int) -> bool:
    """Whether this action gets the dealer the top card of the deck."""
    return (action == DRAW) & (not rules.draw_blocked & blocks(rules, top))


@compiled
def move(rules: Record, table: Record, action: int) -> None:
    """The seat to act makes its one move of the round. The action must be legal."""
    turn = whole(table.turn)
    mine, beside = table.cards[turn], table.cards[turn + 1]
    trades, draws = trade(rules, beside, action), draw(rules, beside, action)
    blocked = (action == TRADE) & (not trades)
    table.cards[turn] = bits.choose(trades | draws, beside, mine)
    table.cards[turn + 1] = bits.choose(trades, mine, beside)
    table.moves[turn] = bits.choose(blocked, BLOCKED, action)
    table.turn = turn + 1


@compiled
def shown_card(table: Record, position: int) -> int:
    """The card that blocked the move at this position. A blocker still holds what it was dealt."""
    return whole(table.dealt[whole(position + 1)])


@compiled
def _lowest_among(table: Record, positions: int) -> tuple[int, int]:
    """The lowest card at these positions, and the set of those that hold it."""
    # Loops run over the whole table, since their length is then the same for a whole batch.
    lowest, holders = MAX_RANKS, 0
    for position in range(players_at(table)):
        counts = bits.has(positions, position) == 1
        lowest = min(lowest, bits.choose(counts, table.cards[position], MAX_RANKS))
    for position in range(players_at(table)):
        holders = bits.add_if(table.cards[position] == lowest, holders, position)
    return lowest, holders & positions


@compiled
def judge(rules: Record, table: Record) -> tuple[int, bool]:
    """The set of positions that have to pay, and whether the cards hold a Jolly pair."""
    everyone, all_but_dealer = bits.first(table.living), bits.first(table.living - 1)
    lowest, losers = _lowest_among(table, everyone)
    pair = bits.several(losers) & (lowest == JOLLY) & (rules.jolly_pair != PAIR_OFF)
    if pair:
        if rules.jolly_pair == NOBODY_PAYS:
            return 0, True
        _, losers = _lowest_among(table, bits.without(everyone, losers))
    if rules.dealer_wins and losers & all_but_dealer:
        losers &= all_but_dealer
    return losers, pair


@compiled
def settle(table: Record, losers: int, pair: bool) -> int:
    """Take the losers' tokens and bring back those whom a pair returns. Gives the number in."""
    returned = 0
    if pair:
        for seat in range(players_at(table)):
            returned = bits.add_if(table.tokens[seat] == 0, returned, seat)
            table.tokens[seat] += bits.has(returned, seat)
    paid, living = 0, 0
    for seat in range(players_at(table)):
        pays = bits.has(losers, table.position[seat])
        paid = bits.add_if(pays, paid, seat)
        tokens = table.tokens[seat] = table.tokens[seat] - pays
        living += tokens > 0
    if living == 0:  # a payment that would put everyone out is cancelled
        for seat in range(players_at(table)):
            table.tokens[seat] += bits.has(paid, seat)
        paid, living = 0, table.living
    table.paid, table.returned = paid, returned
    return living


@compiled
def showdown(rules: Record, table: Record) -> int:
    """Show the cards and settle. Gives the number of players who are in afterwards."""
    losers, pair = judge(rules, table)
    table.round += 1
    return settle(table, losers, pair)


@compiled
def pass_deal(table: Record) -> None:
    table.dealer = next_in(table, table.dealer)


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
    return int(bits.has(table.returned, seat) - bits.has(table.paid, seat))


@compiled
def reward(table: Record, seat: int, outcome: int, by_tokens: bool) -> float:
    """This seat's reward for a step that ended in a showdown."""
    if by_tokens:
        return float(token_change(table, seat))
    if outcome != WON:
        return 0.0
    return 1.0 if table.tokens[seat] > 0 else float(-1.0 / (players_at(table) - 1))
