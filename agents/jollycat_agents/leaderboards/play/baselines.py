"""Each entry's baseline, which measures its luck.

It is fitted to a pilot that the entry plays against the fixed opponents, on deals that are never
scored. So it depends on no other entry, and the board stores it.
"""

import sqlite3
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from jollycat_agents.arena.streams import BOARD_STRIDE, PILOT
from jollycat_agents.grading import pilot
from jollycat_agents.grading.match import Match
from jollycat_agents.leaderboards.play.admission import Admitted
from jollycat_agents.leaderboards.play.opponents import among_fixed_opponents, pilot_lineup
from jollycat_agents.leaderboards.play.schedule import Schedule
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.value_function import CELL_BITS, SIZES, ValueFunction
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.runner import Runner
from jollycat_env.arrays import Array
from jollycat_env.options import Options


class Rival(NamedTuple):
    """What an entry's baseline tells of it to those who meet it."""

    habits: Array
    kind: int  # of the fixed opponent that pays most nearly as often


@dataclass(frozen=True)
class PilotTask:
    """Gives the baseline, packed, to be stored under `key`."""

    entry: Admitted
    setup: Options
    seed: int
    games: int
    key: str

    @property
    def digest(self) -> str:
        return self.entry.digest

    def __call__(self, loader: AgentLoader) -> bytes:
        setup, own = self.setup, self.entry.key
        first = PILOT + setup.players * BOARD_STRIDE
        match = Match(setup, self.seed, (own,), pilot_lineup(setup.rules), first)
        with self.entry.fresh(loader, setup) as player:
            players = among_fixed_opponents(own, player, loader, setup.rules)
            return pack(pilot.fit_match(Runner(players), match, own, range(self.games)))


def pack(baseline: Baseline) -> bytes:
    """With few digits: a rougher baseline only removes a little less luck."""
    terms = baseline.value_function.terms.astype(np.float16).ravel()
    used = np.flatnonzero(terms).astype(np.uint32)
    tensors = {name: vars(baseline)[name].astype(np.float16) for name in ("habits", "others")}
    tensors |= {"strengths": baseline.value_function.strengths, "used": used, "terms": terms[used]}
    return zlib.compress(safetensors.numpy.save(tensors), 1)


def unpack(packed: bytes, setup: Options) -> Baseline:
    tensors = safetensors.numpy.load(zlib.decompress(packed))
    terms = np.zeros((len(SIZES), 1 << CELL_BITS, 2), np.float32)
    terms.put(tensors["used"], tensors["terms"])
    habits, others = (tensors[name].astype(np.float32) for name in ("habits", "others"))
    value_function = ValueFunction(tensors["strengths"], terms, setup.max_rounds)
    return Baseline(setup, habits, habits[-1].copy(), others, value_function)


def stored_baseline(store: Store, schedule: Schedule, entry: int) -> Baseline:
    packed = store.baseline(schedule.pilot_key(entry))
    if packed is None:
        raise sqlite3.DatabaseError("a baseline is missing")
    return unpack(packed, schedule.options)


def rivals_in(store: Store, schedule: Schedule) -> list[Rival]:
    return [_as_rival(stored_baseline(store, schedule, entry)) for entry in schedule.entries]


def _as_rival(baseline: Baseline) -> Rival:
    *fixed, own, _ = np.log(baseline.value_function.strengths[:, 1])
    return Rival(baseline.own, int(abs(np.array(fixed) - own).argmin()))
