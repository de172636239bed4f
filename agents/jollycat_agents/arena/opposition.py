"""The fixed opponents of a learner's environment."""

from collections.abc import Sequence
from typing import TypeAlias

from jollycat_agents.arena.hidden_state import FEW_QUESTIONS, refuse_hidden_state
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.pool import Pool
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.loading.specs import AgentLike, built_in_pool, listed, load_agent
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

Opponents: TypeAlias = AgentLike | Sequence[AgentLike] | Pool


class Opposition:
    """The `opponents` of an environment, loaded. A pool among them may go on changing."""

    def __init__(self, options: Options, opponents: Opponents) -> None:
        self._options = options
        rules, players = options.rules, options.players
        if built_in_pool(opponents):
            opponents = Pool(listed(opponents))
        if isinstance(opponents, Pool):
            self._opponents: Pool | list[Agent] = opponents
        elif not isinstance(opponents, list | tuple):
            self._opponents = [load_agent(opponents, rules, players)]  # type: ignore[arg-type]
        elif len(opponents) == players - 1:
            self._opponents = [load_agent(spec, rules, players) for spec in opponents]
        else:
            raise UsageError(
                f"opponents lists {len(opponents)} agents for {players - 1} seats; "
                "give one for each seat, or a Pool to draw from"
            )
        if not isinstance(self._opponents, Pool):
            self._admit(*self._opponents)
        self.lineup()

    def lineup(self) -> Lineup[Agent]:
        """As it stands now. Refuses a pool that is empty, or has a member that cannot be loaded."""
        if isinstance(self._opponents, Pool):
            return Lineup(*zip(*self._opponents._agents(self._options, self._admit), strict=True))
        return Lineup(tuple(self._opponents))

    def _admit(self, *agents: Agent) -> None:
        refuse_hidden_state(agents, self._options, FEW_QUESTIONS)
