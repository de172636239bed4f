"""Whether an entry still plays as it did in its stored games.

All that is stored of an entry is filed under its *identity*: the digest of its files, whether it
ran without the sandbox, and how often its play has changed though those files did not, as it can
with another version of a package. A lower limit on its time or memory counts as such a change.
"""

from dataclasses import astuple, dataclass

import numpy as np

from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.leaderboards.play.admission import Answers, contradiction
from jollycat_agents.leaderboards.play.games import AloneTask, Results
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.workers.limits import Limits
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent
from jollycat_env.arrays import Array


def identity_of(packed: PackedAgent, store: Store, *, trust: bool) -> str:
    trusted = "-trusted" * (trust and packed.needs_sandbox)
    return f"{packed.digest}{trusted}-{store.changes(packed.digest)}"


def answers_have_changed(store: Store, identity: str, answers: Answers) -> bool:
    stored = {setup: store.answers(identity, setup.players) for setup in answers}
    return any(
        before is not None and contradiction(typical_turns(setup), before, answers[setup])
        for setup, before in stored.items()
    )


def limits_have_dropped(store: Store, identity: str, limits: Limits) -> bool:
    """The entry's stored games then do not show that it keeps to them."""
    return any(np.less(astuple(limits), before).any() for before in store.limits(identity))


@dataclass(frozen=True)
class ReplayTask:
    """An actor is asked no questions, so it plays a few of its stored games again.

    It gives whether the actor has changed. One with unseeded dice never repeats its games, and
    keeps them.
    """

    games: AloneTask
    stored: Array

    @property
    def digest(self) -> str:
        return self.games.digest

    def __call__(self, loader: AgentLoader) -> bool:
        again = self.games(loader)
        return not _ended_alike(again, self.stored) and _ended_alike(
            self.games(loader), again.rows[0]
        )


def _ended_alike(results: Results, rows: Array) -> bool:
    return all(np.array_equal(results.rows[0][each], rows[each]) for each in ("won", "rounds"))
