"""One round for a given number of players, played through the kernel in every possible way.

A node of layer p is all that has happened before position p looks at its card. It has an edge for
each rank that can be dealt there, which holds the chance of that rank, the situation that the
player then sees, and the two nodes that keeping and exchanging lead to. After the dealer's move a
node is just a distribution over the results of the showdown.

Nodes with the same future are merged, from the last layer back. That shrinks a five-player round
from millions of histories to tens of thousands of nodes, and needs no knowledge of the rules. Edges
that differ only in their node and chance then form one *branch*, whose move is weighed just once.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from jollycat_env.arrays import Array
from jollycat_env.kernel import chance, game, observation
from jollycat_env.kernel.compiled import compiled, compiled_allocating
from jollycat_env.kernel.records import Record, new_tables, rules_record
from jollycat_env.rules import Rules


class Layer(NamedTuple):
    """Branch b has the edges from `starts[b]` up to `starts[b + 1]`."""

    nodes: int
    situation: Array  # by branch, counted within the position's own; then the two nodes it leads to
    keep: Array
    exchange: Array
    starts: Array
    node: Array  # by edge
    chance: Array


@dataclass(frozen=True)
class RoundGraph:
    living: int
    layers: list[Layer]
    results: Any  # sparse: the chance of each result, for each node after the last layer
    losers: Array  # for each result, one bit for each position that has to pay
    pairs: Array  # and whether it has a Jolly pair
    situations: Array  # for each situation, a table at which the seat to act is in it
    keys: Array  # and its `situation_key`
    spans: list[slice]  # the situations of each position

    def nodes(self, layer: int) -> int:
        return self.layers[layer].nodes if layer < self.living else int(self.results.shape[0])


@compiled
def _replay(rules: Record, table: Record, history: int, moves: int, left: Array) -> bool:
    """Deal and play a history: a number with one digit, 2 x card + exchanged, for each position.

    The card after the last position must be on the table already. Leaves the undealt cards in
    `left`, and says whether the deck has cards enough.
    """
    possible, exchanges = True, 0
    for position in range(moves - 1, -1, -1):
        history, digit = divmod(history, 2 * rules.ranks)
        table.cards[position] = table.dealt[position] = digit >> 1
        exchanges |= (digit & 1) << position
        left[digit >> 1] -= 1
        possible &= left[digit >> 1] >= 0
    table.turn = 0
    for position in range(moves):
        game.move(rules, table, game.exchange_action(table) * (exchanges >> position & 1))
    return possible


@compiled
def _then_deal(
    rules: Record, table: Record, copies: Array, history: int, moves: int, card: int, left: Array
) -> int:
    """Replay a history with this card dealt next. Gives how many such cards there were to deal."""
    for rank in range(len(copies)):
        left[rank] = copies[rank]
    table.cards[moves] = table.dealt[moves] = card
    return int(left[card]) if _replay(rules, table, history, moves, left) else 0


@compiled_allocating
def _showdowns(
    rules: Array, tables: Array, copies: Array, histories: Array, counts: Array
) -> Array:
    """A digest of each whole history's results. If `counts` has rows, the results go there too."""
    table, left = tables[0], copies.copy()
    digests = np.zeros(len(histories), np.uint64)
    for row in range(len(histories)):
        # A dealer who keeps never sees the top card, so one replay serves for them all.
        draws = histories[row] & 1
        for top in range(len(copies) if draws else 1):
            count = _then_deal(rules[0], table, copies, histories[row], table.living, top, left)
            if not draws:
                count = left.sum() if left.min() >= 0 else 0
            losers, pair = game.judge(rules[0], table)
            result = losers << 1 | pair
            digests[row] += np.uint64(count) * chance.child_key(np.uint64(0), result)
            if len(counts):
                counts[row, result] += count
    return digests


@compiled_allocating
def _edges(
    rules: Array, tables: Array, copies: Array, position: int, merged: Array
) -> tuple[Array, Array, Array]:
    """For every history before a position: each card's count and situation key, and a digest."""
    table, left, ranks = tables[0], copies.copy(), len(copies)
    counts = np.zeros((len(merged), ranks), np.int64)
    keys = np.zeros((len(merged), ranks), np.uint64)
    digests = np.zeros(len(merged), np.uint64)
    for history in range(len(merged)):
        for card in range(ranks):
            count = _then_deal(rules[0], table, copies, history, position, card, left)
            if count:
                counts[history, card] = count
                key = keys[history, card] = observation.situation_key(table)
                for child in merged[history, card]:
                    key = chance.child_key(key, child)
                digests[history] += np.uint64(count) * key
    return counts, keys, digests


@compiled_allocating
def _stage(rules: Array, tables: Array, copies: Array, position: int, edges: Array) -> None:
    left = copies.copy()
    for row in range(len(edges)):
        history, card = divmod(edges[row], len(copies))
        _then_deal(rules[0], tables[row], copies, history, position, card, left)


def _in_branches(chances: Array, situations: Array, children: Array) -> Layer:
    """From arrays by node and rank."""
    node, rank = np.nonzero(chances)
    ends = np.stack([situations[node, rank], *children[node, rank].T]).astype(np.uint32)
    # Branches go in the order of their first edges. Those that share nodes then lie together, and
    # a sweep finds the nodes in the processor's cache.
    codes = np.ravel_multi_index(tuple(ends), ends.max(1) + 1)
    _, firsts, branches = np.unique(codes, return_index=True, return_inverse=True)
    order = np.argsort(firsts[branches], kind="stable")
    node, rank, ends = node[order], rank[order], ends[:, order]
    starts = np.flatnonzero(np.r_[True, np.diff(branches[order]), True])
    situation, keep, exchange = np.ascontiguousarray(ends[:, starts[:-1]])
    edges = starts.astype(np.uint32), node.astype(np.uint32), chances[node, rank]
    return Layer(len(chances), situation, keep, exchange, *edges)


@lru_cache(maxsize=16)
def round_graph(rules: Rules, living: int) -> RoundGraph:
    copies, ranks, cards = np.array(rules.copies, np.int64), len(rules.copies), sum(rules.copies)

    def blank(count: int) -> tuple[Array, Array, Array]:
        tables = new_tables(count, living)
        tables["living"] = living
        return rules_record(rules), tables, copies

    histories = np.arange((2 * ranks) ** living)
    digests = _showdowns(*blank(1), histories, np.zeros((0, 0)))
    _, kept, merged = np.unique(digests, return_index=True, return_inverse=True)
    counts = np.zeros((len(kept), 2 << living))
    _showdowns(*blank(1), kept, counts)
    possible = np.flatnonzero(counts.any(0))
    results = sparse.csr_array(counts[:, possible] / (cards - living))

    found = []
    for position in reversed(range(living)):
        children = merged.reshape(-1, ranks, 2)
        counts, keys, digests = _edges(*blank(1), position, children)
        _, kept, merged = np.unique(digests, return_index=True, return_inverse=True)
        order = np.lexsort((children[kept, -1, 0], keys[kept].max(1)))  # like nodes lie together
        kept, merged = kept[order], order.argsort()[merged]
        real = np.flatnonzero(counts)
        distinct, examples = np.unique(keys.take(real), return_index=True)
        staged = blank(len(distinct))
        _stage(*staged, position, real[examples])
        numbers = np.searchsorted(distinct, keys[kept])
        found.append(
            (counts[kept] / (cards - position), numbers, children[kept], staged[1], distinct)
        )
    found.reverse()

    layers, spans, start = [], [], 0
    for chances, numbers, children, _, distinct in found:
        layers.append(_in_branches(chances, numbers, children))
        spans.append(slice(start, start := start + len(distinct)))
    situations = np.concatenate([part[3] for part in found], dtype=found[0][3].dtype)
    keys = np.concatenate([part[4] for part in found])
    return RoundGraph(
        living, layers, results, possible >> 1, possible & 1 > 0, situations, keys, spans
    )
