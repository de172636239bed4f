"""Entry points that run the game on arrays of tables.

`showdowns` holds a copy of each table as it stood at its latest showdown. The record of the last
round and a finished game's final observations are worked out from that copy on request.
"""

from typing import Any

from jollycat_env.arrays import Array
from jollycat_env.kernel import chance, game, observation
from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.kernel.records import Record
from jollycat_env.layout import BLOCKED


@compiled
def start(rules: Array, tables: Array, seed: Any, streams: Array) -> None:
    for index in range(len(tables)):
        tables[index].stream_key = chance.stream_key(seed, streams[index])
        game.start_game(rules[0], tables[index])


@compiled
def end_round(rules: Record, tables: Array, showdowns: Array, index: int, max_rounds: int) -> int:
    table = tables[index]
    living = game.showdown(rules, table)
    showdowns[index] = tables[index]
    game.next_round(rules, table, living)
    return game.outcome_of(table, living, max_rounds)


@compiled
def play(
    rules: Record, tables: Array, showdowns: Array, index: int, action: int, max_rounds: int
) -> int:
    game.move(rules, tables[index], action)
    if tables[index].turn < tables[index].living:
        return game.MOVED
    return end_round(rules, tables, showdowns, index, max_rounds)


@compiled
def _publish(showdown: Record, public: Record) -> None:
    """Copy what everyone saw of a finished round. The rest of `public` is zeros, and stays so."""
    public.players, public.living, public.turn = showdown.players, showdown.living, showdown.turn
    public.paid, public.returned = showdown.paid, showdown.returned
    for position in range(showdown.players):
        played, move = position < showdown.living, showdown.moves[position]
        public.order[position] = showdown.order[position] * played
        public.cards[position] = showdown.cards[position] * played
        public.moves[position] = move * played
        public.dealt[position + 1] = game.shown_card(showdown, position) * (
            played & (move == BLOCKED)
        )


@compiled
def step_one(rules: Array, trio: Array, action: int, max_rounds: int, row: Array) -> int:
    """One legal move at `trio[0]`, with its showdown copy and that copy's public part behind it.

    Writes the next seat's observation into a row of zeros. Gives the outcome, that seat, and the
    exchange open to it, as hexadecimal digits: one integer is far cheaper to return than a tuple.
    """
    outcome = play(rules[0], trio, trio[1:], 0, action, max_rounds)
    if outcome != game.MOVED:
        _publish(trio[1], trio[2])
    table = trio[0]
    seat = whole(table.order[table.turn])
    observation.encode(rules[0], table, seat, row)
    return whole(outcome << 8 | seat << 4 | game.exchange_action(table))


@compiled
def look_at_one(trio: Array) -> tuple[int, int, int]:
    """Bring the public copy up to date. Gives the seat to act, its exchange, and the showdowns."""
    _publish(trio[1], trio[2])
    return trio[0].order[trio[0].turn], game.exchange_action(trio[0]), trio[0].round


@compiled
def start_one(rules: Array, trio: Array, seed: Any, number: int) -> int:
    """Start this game of stream 0 at `trio[0]`, and give the seat to act."""
    trio[0].stream_key = chance.stream_key(seed, 0)
    trio[0].game = number
    game.start_game(rules[0], trio[0])
    return whole(trio[0].order[0])


@compiled
def rewards_of(tables: Array, outcome: int, by_tokens: bool, rewards: Array) -> None:
    for seat in range(len(rewards)):
        rewards[seat] = game.reward(tables[0], seat, outcome, by_tokens)


@compiled
def deal_scenario(rules: Array, tables: Array, draw_dealer: bool) -> None:
    """Deal `tables[0]` again after its tokens or its dealer were set."""
    table = tables[0]
    if draw_dealer:
        table.dealer = table.players - 1
        game.set_turn_order(table)
        table.dealer = table.order[chance.first_dealer_draw(table, table.living)]
    game.deal(rules[0], table)


@compiled
def repeat_rounds(rules: Array, tables: Array, exchanged: Array) -> None:
    """Deal each table's round again, and make its moves up to its `turn`."""
    for index in range(len(tables)):
        table, turn = tables[index], tables[index].turn
        table.game_key = chance.child_key(table.stream_key, table.game)
        game.deal(rules[0], table)
        for position in range(turn):
            game.move(rules[0], table, game.exchange_action(table) * exchanged[index, position])


@compiled
def finish(rules: Array, showdowns: Array) -> None:
    """Take copies made at a game's last showdown on to the state in which that game ended."""
    for index in range(len(showdowns)):
        living = 0
        for seat in range(showdowns[index].players):
            living += showdowns[index].tokens[seat] > 0
        game.next_round(rules[0], showdowns[index], living)


@compiled
def observe_one(rules: Array, tables: Array, index: int, seat: int, row: Array) -> None:
    observation.encode(rules[0], tables[index], seat, row)


@compiled
def add_history(rules: Array, tables: Array, showdowns: Array, seat: int, row: Array) -> None:
    observation.encode_history(rules[0], tables[0], showdowns[0], seat, row)


@compiled
def observe_seats(rules: Array, tables: Array, rows: Array) -> None:
    """Write every seat's observation into zeros of shape (tables, seats, features)."""
    for index in range(len(tables)):
        for seat in range(rows.shape[1]):
            observation.encode(rules[0], tables[index], seat, rows[index, seat])
