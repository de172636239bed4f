"""What a policy with memory remembers at many seats, each as if it were the only one."""

from typing import Any

import numpy as np

from jollycat_agents.policies import states
from jollycat_agents.policies.asking import act, chances_in, raised
from jollycat_agents.policies.interface import Chances, Masks, Observations, PolicyError, Recurrent
from jollycat_env.arrays import Array
from jollycat_env.layout import DRAW
from jollycat_env.pickles import upgraded

_NONE = -1


class PolicyMemory:
    """Holds a state for each slot that has played.

    `act` may change a state's type, say from whole numbers to floats. States of different types
    lie in different buffers and are asked in separate calls, so that none is ever converted.
    """

    def __init__(self, policy: Recurrent, name: str | None = None) -> None:
        self._recurrent, self._name = policy, name
        self._form: states.Form | None = None
        self._buffers: list[states.StateBuffer] = []
        self._row = np.empty(0, np.int64)  # for each slot; few slots may be in use
        self._buffer_of = np.empty(0, np.int64)
        self._rows_used = 0

    def exchange_chances(
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array, *seeds: Array
    ) -> Chances:
        try:
            return self._decide(observations, masks, slots, fresh) if len(slots) else np.empty(0)
        except (Exception, SystemExit) as error:
            known = isinstance(error, PolicyError)
            reason, cause = (error, error.__cause__) if known else (raised(error), error)
            raise PolicyError(f"agent {self._name}: {reason}" if self._name else reason) from cause

    def _decide(
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array
    ) -> Chances:
        if self._form is None:
            self._form = states.form_of(*map(self._recurrent.initial_state, states.PROBE_COUNTS))
        form = self._form
        if len(starting := slots[self._admit(slots) | fresh]):
            first = form.split(self._recurrent.initial_state(len(starting)), len(starting))
            self._store(starting, [states.unshared(column) for column in first])
        chances, buffer_of = np.empty(len(slots)), self._buffer_of[slots]
        for number in range(len(self._buffers)):
            if not len(asked := np.flatnonzero(buffer_of == number)):
                continue
            # Indexing copies, so `act` may keep or overwrite whatever it is given.
            buffer, rows = self._buffers[number], self._row[slots[asked]]
            state = form.join(buffer.take(rows))
            answer, state = act(self._recurrent, observations[asked], masks[asked], state)
            chances[asked] = chances_in(answer, masks[asked, DRAW] > 0)
            columns = form.split(state, len(asked))
            if any(map(states.holds_objects, columns)):
                columns = list(map(states.unshared, columns, buffer.take(rows)))
            self._store(slots[asked], columns)
        return chances

    def _admit(self, slots: Array) -> Array:
        """Give a row to each slot that has none, and say which those were."""
        if (missing := int(slots.max()) + 1 - len(self._row)) > 0:
            self._row = np.pad(self._row, (0, missing), constant_values=_NONE)
            self._buffer_of = np.pad(self._buffer_of, (0, missing))
        new: Array = self._row[slots] == _NONE
        if count := int(np.count_nonzero(new)):
            self._row[slots[new]] = self._rows_used + np.arange(count)
            self._rows_used += count
        return new

    def _store(self, slots: Array, columns: list[Any]) -> None:
        fitting = (number for number, buffer in enumerate(self._buffers) if buffer.fits(columns))
        number = next(fitting, len(self._buffers))
        if number == len(self._buffers):
            self._buffers.append(states.StateBuffer(columns))
        self._buffers[number].put(self._row[slots], columns, self._rows_used)
        self._buffer_of[slots] = number

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("policies:memory", state))
