"""The Gymnasium environment: one seat at one table, against fixed opponents."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from jollycat_agents.adapters.one_seat import LEARNER, Lineup, Opponents
from jollycat_agents.policies.interface import Masks, Observations
from jollycat_agents.policies.specs import Agent
from jollycat_agents.seating import action_in
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.game import NOBODY, Game
from jollycat_env.kernel.game import TRUNCATED, WON
from jollycat_env.options import action_space, check_options, check_seed, unit_box
from jollycat_env.position import check_position
from jollycat_env.rendering import RENDER_FPS, RENDER_MODES, Renderer
from jollycat_env.rules import RulesLike
from jollycat_env.view import LastRound


class OneSeatEnv(gymnasium.Env[NDArray[Any], Any]):
    """`gymnasium.make("JollyCat-v0")`. The learner is `player_0`; see docs/libraries.md.

    | Topic       | Contract                                                                   |
    |-------------|----------------------------------------------------------------------------|
    | Actions     | 0 keep, 1 trade, 2 draw. An illegal one counts as keep.                    |
    | Observation | The flat array of the AEC environment.                                     |
    | Step        | Runs to the learner's next turn or the game's end, also while it is out.   |
    | Info        | `action_mask`, `illegal_action`, and the names of the `opponents`.         |

    Takes `num_players`, `rules`, `reward`, `max_rounds` and `render_mode` as `env()` does. Also:

    Args:
        opponents: A spec or a policy, a list with one for each other seat, or a `Pool`.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        *,
        opponents: Opponents = "careful:4",
        num_players: int = 4,
        rules: RulesLike = "jolly_cat",
        reward: str = "win",
        max_rounds: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        options = check_options(num_players, rules, reward, "keep", max_rounds)
        if render_mode is not None:
            checks.one_of("render_mode", render_mode, RENDER_MODES)
        self.render_mode = render_mode
        self.rules = options.rules
        self.observation_space = unit_box(layout.size(self.rules))
        self.action_space = action_space()
        self._renderer = None if render_mode is None else Renderer(render_mode)
        self._game = Game(options)
        self._lineup = Lineup(options, opponents)
        self._seated: list[Agent] = []  # from `player_1` on
        self._mask: Masks = np.zeros(len(layout.ACTIONS), np.int8)

    def set_opponents(self, opponents: Opponents) -> None:
        """Who is seated from the next game."""
        self._lineup = Lineup(self._game.options, opponents)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start the first game of `seed`, or without one the next. `options` set a position."""
        game = self._game
        seed = None if seed is None else check_seed(seed)
        tokens = None if options is None else check_position(options, game.options).tokens
        if tokens is not None and not tokens[LEARNER]:
            raise UsageError("player_0 is the learner, and must start with a token")
        self._lineup.check()
        super().reset(seed=seed)
        game.reset(seed, options)
        agents, picks = self._lineup.draw(np.array([game.table["game_key"]], np.uint64))
        self._seated = [agents[pick] for pick in picks[0]]
        self._show()
        self._play_on()
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        game = self._game
        if game.seat != LEARNER:
            raise RuntimeError("no game is running: call reset() before step()")
        action, illegal = game.legal(action)
        before = self._tokens()
        game.play(action)
        self._show()
        self._play_on()
        observation, info = self._observe(illegal)
        if game.options.by_tokens:  # several showdowns may have passed
            reward = float(self._tokens() - before)
        else:
            reward = game.rewards()[LEARNER] if game.outcome == WON else 0.0
        return observation, reward, game.outcome == WON, game.outcome == TRUNCATED, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask.astype(np.bool_)

    def last_round(self) -> LastRound | None:
        """The public record of the latest showdown; `None` in the first round."""
        return self._game.last_round

    def render(self) -> Any:
        """The table as the learner sees it."""
        if self._renderer is None:
            gymnasium.logger.warn("render() draws nothing unless make() is given a render_mode")
            return None
        if self._game.seed is None:
            raise RuntimeError("no game is running: call reset() before render()")
        return self._renderer.render(self._game, LEARNER)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()

    def _play_on(self) -> None:
        game = self._game
        while (seat := game.seat) not in (LEARNER, NOBODY):
            game.play(action_in(game, self._seated[seat - 1]))
            self._show()

    def _observe(self, illegal: bool) -> tuple[Observations, dict[str, Any]]:
        seen = self._game.observe(LEARNER)
        self._mask = seen["action_mask"]
        # The same keys at every step, and no `None`: Tianshou takes any gap for a NaN.
        info = {
            "action_mask": self._mask.copy(),
            "illegal_action": illegal,
            "opponents": tuple(agent.name for agent in self._seated),
        }
        return seen["observation"], info

    def _tokens(self) -> int:
        return int(self._game.table["tokens"][LEARNER])

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
