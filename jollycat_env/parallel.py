"""The PettingZoo Parallel environment, for libraries that ask every agent at each step."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from pettingzoo.utils.conversions import turn_based_aec_to_parallel_wrapper

from jollycat_env import checks
from jollycat_env.aec import JollyCatEnv
from jollycat_env.errors import UsageError
from jollycat_env.view import LastRound

ByAgent = dict[str, Any]


class JollyCatParallelEnv(turn_based_aec_to_parallel_wrapper):
    """The game of `env()`, whose options it takes. A step is still one seat's move.

    The seat to act is the one whose mask is not zeros, and the others' actions are ignored.
    `on_illegal` is `"keep"` by default, because most libraries that want this form read no masks.
    """

    def __init__(self, num_players: int = 4, *, on_illegal: str = "keep", **options: Any) -> None:
        super().__init__(JollyCatEnv(num_players, on_illegal=on_illegal, **options))
        self.rules = self.aec_env.rules
        self.agents: list[str] = []

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        observations, infos = super().reset(seed, options)
        return observations, _handed_out(infos)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            self.aec_env._require_reset("step")
            return {}, {}, {}, {}, {}  # SuperSuit's `black_death` steps once more after a game
        agent = self.aec_env.agent_selection
        if not isinstance(actions, Mapping) or agent not in actions:
            raise UsageError(
                f"step takes a dictionary with an action for {agent}, whose turn it is, "
                f"not {checks.brief(actions)}"
            )
        observations, rewards, terminations, truncations, infos = super().step(actions)
        self.agents = list(self.agents)  # not the list that the AEC environment empties
        for info in infos.values():
            info.pop("active_agent", None)  # a name, of which no library can make a tensor
        return observations, rewards, terminations, truncations, _handed_out(infos)

    def last_round(self) -> LastRound | None:
        """The public record of the latest showdown; `None` in the first round."""
        record: LastRound | None = self.aec_env.last_round()
        return record


def _handed_out(infos: ByAgent) -> ByAgent:
    """Copies, because a waiting seat's info lasts for several steps, and wrappers write to it."""
    return {agent: {key: copy(info[key]) for key in info} for agent, info in infos.items()}


parallel_env = JollyCatParallelEnv
