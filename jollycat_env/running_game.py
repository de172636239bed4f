"""One game at one table: the thin layer between the kernel and the one-table environments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_env import layout
from jollycat_env.actions import check_action
from jollycat_env.errors import UsageError
from jollycat_env.kernel import tables
from jollycat_env.kernel.game import MOVED, SHOWDOWN, TRUNCATED, WON
from jollycat_env.kernel.records import TABLE, Record, new_tables, rules_record
from jollycat_env.options import Options, check_seed
from jollycat_env.pickles import upgraded
from jollycat_env.scenario import Scenario, check_scenario
from jollycat_env.view import LastRound
from jollycat_env.views.last_round import lazy_last_round
from jollycat_env.views.state import encode_states

NOBODY = -1
_FLOAT = np.dtype(np.float32)  # NumPy would otherwise look this up at every step
_SHUFFLED = Scenario()
_PUBLIC = slice(2 * TABLE.itemsize, None)
# By the exchange that is open; a seat that is not to act has none.
MASKS = tuple(np.array(mask, np.int8) for mask in ([0, 0, 0], [1, 1, 0], [1, 0, 1]))


class Game:
    """The successive games of stream 0.

    Attributes:
        seat: The seat to act; `NOBODY` before the first game and after each.
        exchange: The action other than keep that is open to it.
        outcome: What the latest move led to, as the kernel counts it.
        last_round: The record of the latest showdown of this game.
    """

    def __init__(self, options: Options) -> None:
        self.options = options
        self.seed: int | None = None
        self.number = 0
        self.scenario = _SHUFFLED
        self.seat = NOBODY
        self.exchange = layout.TRADE
        self.outcome = MOVED
        self.last_round: LastRound | None = None
        self._rules = rules_record(options.rules)
        # The table, its copy at the last showdown, and what everyone saw of that copy.
        self.records = new_tables(3, options.players)
        self._size = layout.size(options.rules, options.history)
        self._max_rounds = options.max_rounds
        self._row: NDArray[np.float32] | None = None  # the next observation, until it is taken

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("environments:game", state))

    @property
    def table(self) -> Record:
        return self.records[0]

    @property
    def showdown(self) -> Record:
        """The table as it stood at the latest showdown."""
        return self.records[1]

    @property
    def had_showdown(self) -> bool:
        """Whether the latest move ended a round."""
        return self.outcome != MOVED

    @property
    def is_won(self) -> bool:
        return self.outcome == WON

    @property
    def is_truncated(self) -> bool:
        return self.outcome == TRUNCATED

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        scenario = _SHUFFLED if options is None else check_scenario(options, self.options)
        if seed is None and self.seed is not None:
            self.number += 1
        else:
            self.seed, self.number = check_seed(seed), 0
        self.scenario = scenario  # only now, so that a refused reset leaves the game as it was
        self.seat = tables.start_one(self._rules, self.records, np.uint64(self.seed), self.number)
        self.exchange, self.outcome, self.last_round, self._row = layout.TRADE, MOVED, None, None
        if options is not None:
            self._set_scenario()

    def _set_scenario(self) -> None:
        tokens, dealer = self.scenario.tokens, self.scenario.dealer
        if tokens is not None:
            self.table["tokens"][: len(tokens)] = tokens
        if dealer is not None:
            self.table["dealer"] = dealer
        tables.deal_scenario(self._rules, self.records, dealer is None)
        self.seat = int(self.table["order"][0])
        self._stack_deck()

    def _stack_deck(self) -> None:
        number = int(self.table["round"])
        if number >= len(self.scenario.decks):
            return
        needed = int(self.table["living"]) + 1
        deck = self.scenario.decks[number][:needed]
        if len(deck) < needed:
            self.seat = NOBODY
            raise UsageError(
                f"decks[{number}] has {len(deck)} cards, but its round takes {needed}, one for "
                "each player who is in and one to draw: add cards, and reset the game"
            )
        self.table["cards"][:needed] = self.table["dealt"][:needed] = deck
        self._row = None

    def legal(self, action: Any) -> tuple[int, bool]:
        """The action to play for the one given, and whether that one was illegal."""
        return check_action(action, self.seat, self.exchange, self.options.lenient)

    def play(self, action: int) -> int:
        """Play a legal action in a running game, and give the outcome."""
        self._row = row = np.zeros(self._size, _FLOAT)
        result = tables.step_one(self._rules, self.records, action, self._max_rounds, row)
        self.exchange = result & 15
        self.seat = result >> 4 & 15
        self.outcome = outcome = result >> 8
        if self.options.history:
            tables.add_history(self._rules, self.records, self.records[1:], self.seat, row)
        if outcome:
            self.last_round = lazy_last_round(self.records.tobytes()[_PUBLIC])
            if outcome != SHOWDOWN:
                self.seat = NOBODY
            if self.scenario.decks and outcome != WON:
                self._stack_deck()
        return outcome

    def catch_up(self, outcome: int) -> None:
        """Take note of moves that were made on `records` directly. The last had this outcome."""
        self.seat, self.exchange, showdowns = tables.look_at_one(self.records)
        self.outcome, self._row = outcome, None
        if showdowns:
            self.last_round = lazy_last_round(self.records.tobytes()[_PUBLIC])
        if outcome >= WON:
            self.seat = NOBODY
        if self.scenario.decks and outcome not in (MOVED, WON):
            self._stack_deck()

    def rewards(self) -> list[float]:
        """Each seat's reward for the latest move."""
        rewards = np.zeros(self.options.players)
        if self.outcome != MOVED:
            tables.rewards_of(self.records, self.outcome, self.options.by_tokens, rewards)
        values: list[float] = rewards.tolist()
        return values

    def observe(self, seat: int) -> dict[str, NDArray[Any]]:
        """What a seat sees, and its mask, in arrays that nothing else holds."""
        row = self._row
        if row is None or seat != self.seat:
            return {"observation": self.features(seat), "action_mask": self.mask(seat)}
        self._row = None  # the usual case, which is worth saving two calls
        return {"observation": row, "action_mask": MASKS[self.exchange].copy()}

    def mask(self, seat: int) -> NDArray[np.int8]:
        return MASKS[self.exchange if seat == self.seat else 0].copy()

    def features(self, seat: int) -> NDArray[np.float32]:
        if seat == self.seat and self._row is not None:
            row, self._row = self._row, None
            return row
        row = np.zeros(self._size, _FLOAT)
        tables.observe_one(self._rules, self.records, 0, seat, row)
        if self.options.history:
            tables.add_history(self._rules, self.records, self.records[1:], seat, row)
        return row

    def state(self) -> NDArray[np.float32]:
        state: NDArray[np.float32] = encode_states(self.records[:1], self.options)[0]
        return state
