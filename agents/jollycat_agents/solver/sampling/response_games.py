"""Games in which the agent's seat takes the better action, so that every decision is weighed."""

import numpy as np

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.match_loop import OUTSIDER
from jollycat_agents.policies.agent import Player
from jollycat_agents.solver.sampling.decisions import Decisions, Picker, joined
from jollycat_agents.solver.sampling.leads import LEAD, Lookahead
from jollycat_agents.solver.sampling.regret import Regrets, regrets
from jollycat_env.kernel.game import WON


def play_response(
    games: MatchGames, agent: Player, picker: Picker, lookahead: Lookahead
) -> tuple[Decisions, Regrets]:
    """The decisions that the response meets, and the agent's regret in each."""
    arena, met, found = games.arena, [], []
    arena.occupants[arena.everyone, games.table_seats(games.seats)] = OUTSIDER
    arena.play_on(arena.everyone)
    while len(waiting := np.flatnonzero(arena.outcomes < WON)):
        chances = agent.exchange_chances(*arena.observe(waiting, history=False))
        met.append(picker.waiting(arena.tables[waiting], chances, waiting))
        found.append(regrets(lookahead, met[-1]))
        leads = found[-1].sums[:, LEAD]
        arena.play_on(waiting, np.where(leads == 0, chances, leads > 0))
    return joined(met), Regrets(*map(np.concatenate, zip(*found, strict=True)))
