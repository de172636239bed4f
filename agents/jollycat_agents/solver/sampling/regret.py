"""The regret of a decision: max Q - sum of P(action) x Q, from a noisy lead.

Choosing the better action on one half of the deals and scoring it on the other is too low on
average. Doing both on all the deals is too high. The two meet as the deals grow in number, which
only close decisions need. So deals come in levels, and a decision goes on to the next with a chance
that follows from how much it may still change. That change is then divided by the chance (Russian
roulette), so on average every decision counts as if it had had every level.
"""

from typing import NamedTuple

import numpy as np

from jollycat_agents.solver.sampling import leads
from jollycat_agents.solver.sampling.decisions import Decisions
from jollycat_agents.solver.sampling.leads import Lookahead
from jollycat_env.arrays import Array

LEVELS = (16, 96, 640, 4096)  # deals in each half
_WORTH_A_DEAL = 0.001  # a change in a game's sum of this x sqrt(deals) is always worth a level
_LEAST_CHANCE = 0.01
_LOTS = 2**20


class Regrets(NamedTuple):
    costs: Array  # by decision, worse action (kept, exchanged), and estimate (low, high)
    sums: Array  # by decision: the sums of `leads`, as means over all its deals


def regrets(lookahead: Lookahead, decisions: Decisions) -> Regrets:
    count, players = decisions.kinds.shape
    sums = np.zeros((count, 2, leads.SUMS))
    costs, latest = np.zeros((2, count, 2, 2))
    going, boost, done = np.arange(count), np.ones(count), 0
    lots = (decisions.keys % np.uint64(_LOTS) + 0.5) / _LOTS
    for deals in LEVELS:
        if done:
            some = decisions.take(going)
            change = _likely_change(sums[going], some, done) * some.weights * boost[going]
            bar = _WORTH_A_DEAL * np.sqrt(deals) / players
            boost[going] /= np.clip(change / bar, _LEAST_CHANCE, 1)
            going = going[lots[going] * boost[going] < 1]
        sums[going] += lookahead.sums(decisions.take(going), range(done, deals))
        now = _costs(sums[going], decisions.chances[going])
        costs[going] += (now - latest[going]) * boost[going, None, None]
        latest[going], done = now, deals
    return Regrets(costs, means(sums.sum(1)))


def means(sums: Array) -> Array:
    return np.asarray(sums / np.maximum(sums[..., leads.WEIGHT, None], 1e-300))


def _costs(sums: Array, chances: Array) -> Array:
    halves = means(sums)[..., leads.LEAD]
    lead, exchanging = halves.mean(1), halves[:, ::-1] > 0
    kept = [(halves * exchanging).mean(1), np.maximum(lead, 0)]
    exchanged = [(-halves * ~exchanging).mean(1), np.maximum(-lead, 0)]
    return np.stack([kept * (1 - chances), exchanged * chances]).transpose(2, 0, 1)


def _likely_change(sums: Array, decisions: Decisions, deals: int) -> Array:
    """Roughly the root mean square of what more deals would do to the regret."""
    pooled = means(sums.sum(1))
    lead = pooled[:, leads.LEAD]
    # Something that no deal has shown yet may still happen.
    spread = (
        np.maximum(pooled[:, leads.LEAD_SQUARED] - lead**2, 0) + decisions.stakes**2 / deals / 4
    )
    error = np.sqrt(spread / deals)
    ahead = 0.5 + 0.5 * np.tanh(lead / error)
    exposed = ahead * (1 - decisions.chances) ** 2 + (1 - ahead) * decisions.chances**2
    return np.asarray(error * np.sqrt(exposed))
