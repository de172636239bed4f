"""Copies of a game for search, with all that one seat has not seen dealt afresh.

A round is its deal and its public moves. For one seat, each place in the deal is either seen, known
to be below the blocking ranks (its holder was traded with), or free. Filling the second kind before
the third is uniform over the consistent deals, because every choice leaves equally many ways to go
on. Making the moves again then takes each card to where it travelled.
"""

from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from jollycat_env import checks
from jollycat_env.aec import JollyCatEnv
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError, no_game
from jollycat_env.kernel import chance, game
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import OUT, Record, new_tables
from jollycat_env.layout import BLOCKED, KEEP, TRADE
from jollycat_env.options import Options, check_seed
from jollycat_env.rules import DEFAULT_RULES, Rules, RulesLike
from jollycat_env.running_game import NOBODY
from jollycat_env.view import View
from jollycat_env.views.fitting import fitting_game, tells_dealer

Thing = TypeVar("Thing")

# Counters that no game uses, so that a redeal with the game's own seed does not repeat its future.
_FUTURE, _PRESENT = 1, 2


def redeal(
    env: Any, agent: str | None = None, *, seed: int | None = None, rules: RulesLike | None = None
) -> JollyCatEnv:
    """A copy of a running game in which all that one seat has not seen is dealt afresh.

    Call it as `redeal(env, agent)`, or as `redeal(view)`, which seats the viewer as `player_0`.

    The hidden cards of this round are uniform among the deals that agree with what the seat has
    seen in it. Later rounds and later games are shuffled anew, and a scenario's decks are dropped.
    The copy is an AEC environment that has no wrappers and does not render. That of an environment
    has its options. That of a view has the defaults, with `history` if the view has a `last_round`.

    A view does not hold a card that its seat received and then traded on, so that card is dealt
    afresh too. A seat that is to act has no such card.

    Args:
        env: An environment from `env()` or `parallel_env()`, wrapped or not, which is left as it
            is. Or a `View`.
        agent: With an environment, the seat whose knowledge is kept. It need not be the one to act,
            nor be in.
        seed: With what the seat has seen, it fixes the copy. `None` picks one at random.
        rules: With a view, the rules of its game. By default, Jolly Cat's.
    """
    if isinstance(env, View):
        if agent is not None:
            raise UsageError("a View needs no agent: write redeal(view, seed=..., rules=...)")
        source = _table_of(env, Rules.load(DEFAULT_RULES if rules is None else rules))
        return _redealt(source, "player_0", seed, remembers=False)
    source = getattr(env, "unwrapped", env)
    if not isinstance(source, JollyCatEnv):
        raise UsageError(
            "redeal takes an environment from jollycat_env.env(), or a View from "
            f"jollycat_env.decode(observation), not {checks.brief(env)}"
        )
    if rules is not None:
        raise UsageError("an environment has its own rules: write redeal(env, agent, seed=...)")
    if source._game.seat == NOBODY:
        raise no_game("redeal")
    return _redealt(source, checks.one_of("agent", agent, source._names), seed, remembers=True)


def _table_of(view: View, rules: Rules) -> JollyCatEnv:
    """An environment to copy from, in which `player_0` has this view."""
    fitting = fitting_game(view, rules)
    if not tells_dealer(view):
        raise UsageError(
            "the view of a seat that is out does not tell who deals, unless it has a last_round: "
            "use redeal(env, agent)"
        )
    table = _shallow(_blank(fitting.options, False))
    table._game, table.agent_selection = fitting, table._names[fitting.seat]
    return table


def _redealt(source: JollyCatEnv, agent: str, seed: int | None, remembers: bool) -> JollyCatEnv:
    old, seat = source._game, source._seats[agent]
    key = np.uint64(check_seed(seed))

    blank = _blank(old.options, source.flat)
    new = _shallow(blank._game)
    new.records = new_tables(3, old.options.players)
    left = np.array(old.options.rules.copies, np.int64)
    new.seed = int(_fill_copy(old._rules, old.records, new.records, seat, remembers, key, left))
    new.seat, new.exchange = old.seat, old.exchange
    new.outcome, new.last_round = old.outcome, old.last_round

    copy = _shallow(blank)
    copy._game, copy._paid, copy.agent_selection = new, source._paid, source.agent_selection
    for name in _CONTAINERS:
        setattr(copy, name, getattr(source, name).copy())
    copy.action_spaces = {name: _shallow(space) for name, space in blank.action_spaces.items()}
    copy.infos = {name: info.copy() for name, info in source.infos.items()}
    if source.flat:
        for info in copy.infos.values():
            info["action_mask"] = info["action_mask"].copy()
    if old.options.lenient:  # to the others, an illegal action looked like any keep
        for name, info in copy.infos.items():
            info["illegal_action"] &= name == agent
    return copy


_CONTAINERS = (
    "possible_agents",
    "agents",
    "rewards",
    "_cumulative_rewards",
    "terminations",
    "truncations",
)


@lru_cache(maxsize=64)
def _blank(options: Options, flat: bool) -> JollyCatEnv:
    """An environment that is never played. Copies start from it, and so inherit no secret."""
    blank = JollyCatEnv(
        options.players,
        flat=flat,
        rules=options.rules,
        reward="tokens" if options.by_tokens else "win",
        on_illegal="keep" if options.lenient else "raise",
        max_rounds=options.max_rounds,
        history=options.history,
    )
    blank.reset(seed=0)
    return blank


def _shallow(thing: Thing) -> Thing:
    """As `copy.copy`, at a fraction of its cost."""
    twin = object.__new__(type(thing))
    twin.__dict__.update(thing.__dict__)
    return twin


@compiled
def _in_view(table: Record, seat: int) -> int:
    """One bit for each place in the deal whose card this seat's observation holds."""
    seen = 0
    for mover in range(table.turn):
        seen |= (table.moves[mover] == BLOCKED) << (mover + 1)
    position = int(np.int64(table.position[seat]))
    if position == OUT:
        return seen
    traded = position < table.turn and table.moves[position] == TRADE
    in_hand = position + 1 if traded else _origin(table, position)
    return int(seen | 1 << position | 1 << in_hand)


@compiled
def seen_by(table: Record, seat: int) -> int:
    """One bit for each place whose card this seat has seen, one that it traded on included."""
    seen, position = _in_view(table, seat), int(np.int64(table.position[seat]))
    return seen if position == OUT else int(seen | 1 << _origin(table, position))


@compiled
def _origin(table: Record, position: int) -> int:
    """A card that came from the left was dealt where the unbroken run of trades began."""
    while 0 < position <= table.turn and table.moves[position - 1] == TRADE:
        position -= 1
    return position


@compiled
def _take(left: Array, ranks: int, key: chance.Key) -> int:
    """Take a card at random from those left of the lowest `ranks` ranks."""
    cards = 0
    for rank in range(ranks):
        cards += left[rank]
    pick, rank = chance.below(key, cards), 0
    while pick >= left[rank]:
        pick -= left[rank]
        rank += 1
    left[rank] -= 1
    return rank


@compiled
def deal_unseen(
    rules: Record, old: Record, new: Record, seat: int, key: chance.Key, left: Array
) -> None:
    _deal_all_but(rules, old, new, seen_by(old, seat), key, left)


@compiled
def _deal_all_but(
    rules: Record, old: Record, new: Record, placed: int, key: chance.Key, left: Array
) -> None:
    for place in range(old.living):
        if placed >> place & 1:
            new.dealt[place] = old.dealt[place]
            left[old.dealt[place]] -= 1
    for place in range(1, old.turn + 1):
        if old.moves[place - 1] == TRADE and not placed >> place & 1:
            new.dealt[place] = _take(left, rules.block_from, chance.child_key(key, place))
            placed |= 1 << place
    for place in range(old.living + 1):
        if not placed >> place & 1:
            new.dealt[place] = _take(left, rules.ranks, chance.child_key(key, place))
        new.cards[place] = new.dealt[place]


@compiled
def _fill_copy(
    rules: Array,
    source: Array,
    target: Array,
    seat: int,
    remembers: bool,
    seed: chance.Key,
    left: Array,
) -> chance.Key:
    """Fill the empty `target[0]` from `source[0]`, and give the seed whose game 0 it is."""
    old, new = source[0], target[0]
    target[1] = target[2] = source[2]  # of the last showdown, only what everyone saw
    future = chance.child_key(seed, _FUTURE)
    new.stream_key = chance.stream_key(future, 0)
    new.game_key = chance.child_key(new.stream_key, 0)
    new.round, new.dealer, new.paid, new.returned = old.round, old.dealer, old.paid, old.returned
    for chair in range(old.players):
        new.tokens[chair] = old.tokens[chair]
    game.set_turn_order(new)
    seen = seen_by(old, seat) if remembers else _in_view(old, seat)
    _deal_all_but(rules[0], old, new, seen, chance.child_key(seed, _PRESENT), left)
    for mover in range(old.turn):
        game.move(rules[0], new, KEEP if old.moves[mover] == KEEP else TRADE)
    return future
