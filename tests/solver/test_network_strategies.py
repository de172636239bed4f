"""A network's strategy is built from sums of its first layer, and is that of asking it."""

import numpy as np
import pytest

from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.network import Network, Scaling
from jollycat_agents.solver.chain import build_chain
from jollycat_agents.solver.strategy import strategy_of
from jollycat_env import Rules, layout


class Asked(Network):
    """Only the class itself takes the short way."""


@pytest.mark.parametrize("widths", [[3], [8, 8, 3]])
@pytest.mark.parametrize(
    "how", [{}, {"on_illegal": "keep"}, {"greedy": True}, {"scaling": "clipped"}], ids=str
)
def test_the_sums_give_the_answers_to_the_observations(widths, how):
    rules, random = Rules(copies=(2, 2, 2, 2), block_from=2, tokens=3), np.random.default_rng(0)
    sizes = [layout.size(rules), *widths]
    layers = [
        (random.normal(size=shape).astype("f4"), random.normal(size=shape[0]).astype("f4"))
        for shape in zip(sizes[1:], sizes, strict=False)
    ]
    if "scaling" in how:
        how = {"scaling": Scaling(*random.uniform(0.3, 1, (3, sizes[0])))}
    chain = build_chain(rules, 4)
    summed, asked = (
        np.concatenate(strategy_of(Agent("", kind(rules, layers, "tanh", **how)), chain))
        for kind in (Network, Asked)
    )
    assert asked.std() > 0.05 and np.allclose(summed, asked, rtol=0, atol=1e-4)
