"""The warning about a policy whose answers depend on more than its observation.

Such a policy is still played, since one that rolls its own dice is scored rightly.
"""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from jollycat_agents.arena.consistency import by_likeness, second_opinion
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.loading.live import pickle_live
from jollycat_env.options import Options

_OUR_OWN = ("Constant", "Threshold", "Odds", "Network", "Lookup")


@contextmanager
def watching_for_hidden_state(
    agents: Sequence[Agent], options: Options, games: int
) -> Iterator[None]:
    """Question the agents after the block has played, so that no question can change a result.

    A copy from before the block is asked too: a cache agrees with itself, but not with a fresh one.
    """
    suspects = {id(agent.policy): agent for agent in agents if not _is_ours(agent)}.values()
    copies = [_frozen(agent) for agent in suspects]
    yield
    for agent, copy in zip(suspects, copies, strict=True):
        if change := _change(agent, copy, options, min(max(2 * games, 200), 2000)):
            warnings.warn(
                f"agent {agent.name} {change}. If it only rolls its own dice, its results are "
                "right, but the seed does not fix them. If its answers depend on earlier calls or "
                "on the rest of the batch, they are wrong: one call mixes many games and seats. "
                "To remember a game, write policy(view, memory)",
                stacklevel=4,
            )


def _is_ours(agent: Agent) -> bool:
    kind = type(agent.policy)
    return kind.__module__.startswith("jollycat_agents.") and kind.__name__ in _OUR_OWN


def _frozen(agent: Agent) -> bytes | None:
    with suppress(Exception):  # a live object may hold anything, an open file for one
        return pickle_live(agent)
    return None


def _change(agent: Agent, copy: bytes | None, options: Options, count: int) -> str | None:
    questions = typical_turns(options, count)
    first = questions.put_to(agent)
    change = second_opinion(agent, questions, first, by_likeness)
    if change is None and copy is not None:
        with suppress(Exception):  # a copy that does not work shows nothing about the original
            return second_opinion(pickle.loads(copy), questions, first, by_likeness)
    return change
