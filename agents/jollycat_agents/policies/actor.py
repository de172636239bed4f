"""`Actor`: an agent that returns actions, and may keep state, roll dice, search or be slow."""

import numbers
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from jollycat_agents.policies.asking import from_torch
from jollycat_agents.policies.blame import describe_exception
from jollycat_agents.policies.interface import Chances, Masks, Observations, PolicyError, Wrapper
from jollycat_agents.policies.loading.live import ObjectSnapshot, pickle_live
from jollycat_env import checks, layout
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import check_flag

MAX_CONCURRENCY = 1024
# The chance of exchanging after a forbidden action that counts as keep. It acts as 0 everywhere,
# and its sign lets the games count such actions, in whichever process the actor runs.
ILLEGAL = -0.0


@dataclass(frozen=True, eq=False)
class Actor:
    """An agent that is made anew for each seat and game, and is asked for one action at a time.

    It plays only the games that are asked for: no pilot, and no test for hidden state.

    Args:
        make: `make(seed)` gives `act(observation, action_mask)`, or an object with that method,
            which returns 0, 1 or 2. Seeds are below 2**32, differ by seat and game, repeat with
            the evaluation's seed, and tell nothing of the cards.
        history: Whether the observation ends with the record of the last round.
        on_illegal: With `"keep"`, a forbidden action counts as keep, and results say how often.
        concurrency: How many games may wait on it at once, in threads.
    """

    make: Callable[[int], Any]
    history: bool = False
    on_illegal: str = "raise"
    concurrency: int = 1

    def __post_init__(self) -> None:
        if not callable(self.make):
            raise UsageError(
                f"an Actor takes a function make(seed) that gives a new agent, such as "
                f"Actor(lambda seed: MyAgent(seed)), not {checks.brief(self.make)}"
            )
        checks.one_of("on_illegal", self.on_illegal, ("raise", "keep"))
        concurrency = checks.whole_number("concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        vars(self).update(history=check_flag("history", self.history), concurrency=concurrency)


def actor_in(policy: object) -> Actor | None:
    """The actor that this policy is, or that its file defines."""
    while isinstance(policy, Wrapper):
        policy = policy.wrapped
    return policy if isinstance(policy, Actor) else None


class ActorError(PolicyError):
    """`row` is the place of the failed decision among those that were asked for together."""

    row = 0


@dataclass
class _Seat:
    seed: int
    act: Callable[[Observations, Masks], Any] | None = None
    decisions: int = 0


class ActorSeats:
    """An actor's memory: what `make` gave for each slot's present game."""

    def __init__(self, policy: Any, name: str | None = None) -> None:
        self._policy, self._name = policy, name
        self._seats: dict[int, _Seat] = {}

    def exchange_chances(
        self,
        observations: Observations,
        masks: Masks,
        slots: Array,
        fresh: Array,
        *seeds: Array,
    ) -> Chances:
        actor = actor_in(self._policy)
        assert actor is not None
        if not seeds:
            raise UsageError(f"agent {self._name} is an Actor, which decides only in real games")
        for slot, seed in zip(slots[fresh].tolist(), seeds[0][fresh].tolist(), strict=True):
            self._seats[slot] = _Seat(seed)

        def decide(row: int) -> float:
            seat = self._seats[int(slots[row])]
            try:
                return _decide(actor, seat, observations[row].copy(), masks[row].copy())
            except (Exception, SystemExit) as error:
                raise self._failure(error, seat, row) from error.__cause__ or error

        threads = min(actor.concurrency, len(slots))
        with self._own_imports():
            if threads <= 1:
                return np.array([decide(row) for row in range(len(slots))], np.float64)
            pool = ThreadPoolExecutor(threads, "jollycat-actor")
            try:
                return np.array(list(pool.map(decide, range(len(slots)))), np.float64)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no slow call

    def _own_imports(self) -> AbstractContextManager[None]:
        return nullcontext() if isinstance(self._policy, Actor) else self._policy.running()

    def _failure(self, error: BaseException, seat: _Seat, row: int) -> ActorError:
        what = (
            str(error)
            if isinstance(error, PolicyError)
            else f"it raised {describe_exception(error)}"
        )
        where = f"at its decision {seat.decisions + 1} after make({seat.seed})"
        failure = ActorError(
            f"agent {self._name}, {where}: {what}" if self._name else f"{where}: {what}"
        )
        failure.row = row
        return failure

    def __deepcopy__(self, memo: dict[int, Any]) -> "ActorSeats":
        twin = ActorSeats(self._policy, self._name)
        twin._seats = ObjectSnapshot(self._seats).copy()  # a deep copy would share each closure
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seats": pickle_live(self._seats)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _seats=pickle.loads(state["_seats"]))


def _decide(actor: Actor, seat: _Seat, observation: Observations, mask: Masks) -> float:
    if seat.act is None:
        made = actor.make(seat.seed)
        seat.act = getattr(made, "act", made)
        if not callable(seat.act):
            raise PolicyError(
                f"make gave {checks.brief(made)}, not a function act(observation, action_mask) or "
                "an object with that method"
            )
    legal = layout.DRAW if mask[layout.DRAW] else layout.TRADE  # first: it may write into the mask
    action = _action(seat.act(observation, mask))
    if action not in (layout.KEEP, legal) and actor.on_illegal == "raise":
        raise PolicyError(
            f"it chose {action} ({layout.ACTIONS[action]}), which the mask forbids: to count that "
            'as keep, write Actor(make, on_illegal="keep")'
        )
    seat.decisions += 1
    return 1.0 if action == legal else 0.0 if action == layout.KEEP else ILLEGAL


def _action(answer: Any) -> int:
    """A number, which may come in a tensor or an array that holds just that."""
    number = answer if isinstance(answer, list | tuple) else from_torch(answer)
    if isinstance(number, np.ndarray) and number.size == 1:
        number = number.item()
    is_bool = isinstance(number, bool) or str(getattr(answer, "dtype", "")).endswith("bool")
    if is_bool or not isinstance(number, numbers.Real) or number not in range(3):
        hint = ". Of what a model's predict gives, return [0]" * isinstance(answer, tuple)
        raise PolicyError(f"it returned {checks.brief(answer)}, not the action 0, 1 or 2{hint}")
    return int(float(number))
