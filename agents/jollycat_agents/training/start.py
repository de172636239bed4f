"""Starting from a network that already plays, without wrecking it.

An untrained critic gives advice that is only noise, and the usual rate and entropy bonus are made
to leave the first policy behind. So the actor waits for the critic, and then learns gently.
"""

from typing import Any

from jollycat_agents.policies.loading.specs import load_agent, naming
from jollycat_agents.policies.network import Network
from jollycat_agents.training.config import RunConfig
from jollycat_agents.training.settings import Settings
from jollycat_env import layout
from jollycat_env.errors import UsageError

GENTLER = 8  # such an actor learns, and explores, so many times less
CRITIC_FIRST = 0.25  # the share of the steps in which only the critic learns


def widths_of(network: Network) -> tuple[int, ...]:
    return tuple(len(bias) for _, bias in network.layers[:-1])


def unfit_to_start(policy: object) -> str | None:
    """Why a learner could not take this policy's weights and play as it does."""
    if not isinstance(policy, Network):
        return "it is not a network's policy file"
    if policy.activation != "relu":
        return f"its layers use {policy.activation}, and a run's use relu"
    if policy.layers[0][0].shape[1] != layout.size(policy.rules):
        return "it reads the history, and a run's network does not"
    if not policy.is_plain:
        return "it is greedy, scales its input or was trained without masks, unlike a run's network"
    return None


def load_start(config: RunConfig) -> Network:
    policy = load_agent(config.settings.init, config.eval_setup.rules).policy
    with naming(config.settings.init):
        if reason := unfit_to_start(policy):
            raise UsageError(f"--init cannot start from it: {reason}")
    assert isinstance(policy, Network)
    return policy


def defaults_from(start: Network) -> dict[str, Any]:
    """The settings that differ for a run with this start, unless they are given."""
    return {"hidden": widths_of(start), "ent_coef": Settings.ent_coef / GENTLER}


def check_widths(start: Network, config: RunConfig) -> None:
    if widths_of(start) != config.settings.hidden:
        raise UsageError(
            f"--init has hidden layers of {list(widths_of(start))}, "
            f"not {list(config.settings.hidden)}: leave out --hidden"
        )
