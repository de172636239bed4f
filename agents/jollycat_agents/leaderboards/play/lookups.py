"""An entry that is code plays from a *lookup*, the table of the answers that it gave for its exact
gain, wherever it has one."""

import pickle
from collections.abc import Collection, Iterable

from jollycat_agents.policies.built_in.lookup import Lookup
from jollycat_agents.workers.packing import PackedAgent

_MOST_BYTES = 2**28  # past this, entries go on answering for themselves


class Lookups:
    """By the entry's digest and the table size."""

    def __init__(self) -> None:
        self._packed: dict[tuple[str, int], PackedAgent] = {}

    @property
    def held(self) -> Collection[tuple[str, int]]:
        return self._packed.keys()

    @property
    def agents(self) -> Iterable[PackedAgent]:
        return self._packed.values()

    def add(self, digest: str, players: int, lookup: Lookup | None) -> bool:
        """It gives whether there was a lookup, and room for it."""
        if lookup is None:
            return False
        live, key = pickle.dumps(lookup), f"{digest} at {players}"
        taken = sum(len(packed.live or b"") for packed in self.agents)
        if fits := taken + len(live) <= _MOST_BYTES:
            self._packed[digest, players] = PackedAgent(key, key, False, live=live)
        return fits

    def player_for(self, digest: str, players: int) -> str:
        """The key of an entry's lookup, or else its own."""
        packed = self._packed.get((digest, players))
        return packed.digest if packed else digest
