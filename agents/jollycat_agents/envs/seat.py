"""The Gymnasium environment: one seat at one table, against fixed opponents."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from jollycat_agents.arena.one_seat_game import OWN_SEAT, OneSeatGame
from jollycat_agents.arena.opposition import Opponents, Opposition
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.interface import Masks, Observations
from jollycat_env import layout
from jollycat_env.errors import UsageError, no_game
from jollycat_env.options import action_space, check_options, check_seed, check_version, unit_box
from jollycat_env.pickles import upgraded
from jollycat_env.rendering import RENDER_FPS, RENDER_MODES, Renderer
from jollycat_env.rules import DEFAULT_RULES, RulesLike
from jollycat_env.running_game import Game
from jollycat_env.scenario import check_scenario
from jollycat_env.view import LastRound

USUAL_OPPONENT = BuiltIn("careful:4")


class OneSeatEnv(gymnasium.Env[NDArray[Any], Any]):
    """`gymnasium.make("JollyCat-v1")`. The learner is `player_0`; see docs/libraries.md.

    | Topic       | Contract                                                                   |
    |-------------|----------------------------------------------------------------------------|
    | Actions     | 0 keep, 1 trade, 2 draw. An illegal one counts as keep.                    |
    | Observation | The flat array of the AEC environment.                                     |
    | Step        | Runs to the learner's next turn or the game's end, also while it is out.   |
    | Info        | `action_mask` and `illegal_action`.                                        |

    Takes `num_players`, `rules`, `reward`, `max_rounds`, `history` and `render_mode` as `env()`
    does. Also:

    Args:
        opponents: A spec or a policy, a list with one for each other seat, or a `Pool`.
        version: 1, the only one.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        *,
        opponents: Opponents = USUAL_OPPONENT,
        num_players: int = 4,
        rules: RulesLike = DEFAULT_RULES,
        reward: str = "win",
        max_rounds: int = 1000,
        history: bool = False,
        render_mode: str | None = None,
        version: int = 1,
    ) -> None:
        options = check_options(num_players, rules, reward, "keep", max_rounds, history)
        check_version(version)
        self.render_mode = render_mode
        self.rules = options.rules
        self.observation_space = unit_box(layout.size(self.rules, history))
        self.action_space = action_space()
        self._renderer = None if render_mode is None else Renderer(render_mode)
        self._game = Game(options)
        self._one_seat = OneSeatGame(self._game)
        self._opposition = Opposition(options, opponents)
        self._mask: Masks = np.zeros(len(layout.ACTIONS), np.int8)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("one_seat:seat", state))

    def set_opponents(self, opponents: Opponents) -> None:
        """Who is seated from the next game."""
        self._opposition = Opposition(self._game.options, opponents)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start the first game of `seed`, or without one the next. `options` set a scenario."""
        game = self._game
        seed = None if seed is None else check_seed(seed)
        tokens = None if options is None else check_scenario(options, game.options).tokens
        if tokens is not None and not tokens[OWN_SEAT]:
            raise UsageError("player_0 is the learner, and must start with a token")
        lineup = self._opposition.lineup()
        super().reset(seed=seed)
        self._one_seat.reset(lineup, seed, options)
        if watch := self._watch:
            watch()
        self._one_seat.play_on(None, watch)
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        game = self._game
        if game.seat != OWN_SEAT:
            raise no_game("step")
        action, illegal = game.legal(action)
        before = self._one_seat.tokens if game.options.by_tokens else 0
        self._one_seat.play_on(action, self._watch)
        observation, info = self._observe(illegal)
        won, truncated = game.is_won, game.is_truncated
        if game.options.by_tokens:  # several showdowns may have passed
            reward = float(self._one_seat.tokens - before)
        else:
            reward = game.rewards()[OWN_SEAT] if won else 0.0
        return observation, reward, won, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask.astype(np.bool_)

    def last_round(self) -> LastRound | None:
        """The public record of the latest showdown; `None` in the first round."""
        return self._game.last_round

    def opponent_names(self) -> tuple[str, ...]:
        """Who plays this game, from `player_1` on."""
        if self._game.seed is None:
            raise no_game("opponent_names")
        return self._one_seat.opponents

    def render(self) -> Any:
        """The table as the learner sees it."""
        if self._renderer is None:
            gymnasium.logger.warn("render() draws nothing unless make() is given a render_mode")
            return None
        if self._game.seed is None:
            raise no_game("render")
        return self._renderer.render(self._game, OWN_SEAT)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()

    def _observe(self, illegal: bool) -> tuple[Observations, dict[str, Any]]:
        self._mask = self._game.mask(OWN_SEAT)
        # The same keys at every step, and no `None`: Tianshou takes any gap for a NaN.
        info: dict[str, Any] = {"action_mask": self._mask.copy(), "illegal_action": illegal}
        return self._game.features(OWN_SEAT), info

    @property
    def _watch(self) -> Callable[[], object] | None:
        return self.render if self.render_mode == "human" else None
