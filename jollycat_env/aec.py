"""The PettingZoo AEC environment. It does the usual wrappers' checks itself, for speed."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pettingzoo import AECEnv

from jollycat_env import checks
from jollycat_env.errors import UsageError, no_game
from jollycat_env.kernel.game import MOVED, SHOWDOWN, TRUNCATED, WON
from jollycat_env.options import (
    action_space,
    check_flag,
    check_options,
    check_version,
    observation_space,
)
from jollycat_env.pickles import upgraded
from jollycat_env.rendering import RENDER_FPS, RENDER_MODES, Renderer
from jollycat_env.rules import DEFAULT_RULES, RulesLike
from jollycat_env.running_game import MASKS, NOBODY, Game
from jollycat_env.view import LastRound
from jollycat_env.views.state import state_space

Observation = Any  # a dictionary of arrays, or with `flat` one array


class JollyCatEnv(AECEnv):
    """Jolly Cat, one move at a time. docs/environment.md has the whole contract.

    | Topic       | Contract                                                                  |
    |-------------|---------------------------------------------------------------------------|
    | Agents      | `player_0` and up. All stay in `agents` until the game ends.              |
    | Actions     | 0 keep, 1 trade (not the dealer), 2 draw (the dealer only).               |
    | Observation | `{"observation": float32[features], "action_mask": int8[3]}`.             |
    | Info        | `illegal_action` with `on_illegal="keep"`, and `action_mask` with `flat`. |
    | Version 1   | The layout in layout.py, these info keys, and the deals of each seed.     |

    Args:
        num_players: The table size.
        version: 1, the only one.
        flat: Whether an observation is the bare array, with the mask in the info.
        rules: A `Rules`, a preset's name or the path of a TOML file.
        reward: `"win"` (+1 and -1/(n-1) at the end) or `"tokens"` (the change at each showdown).
        on_illegal: `"raise"` a `UsageError`, or count the action as `"keep"`.
        max_rounds: The number of rounds after which a game is truncated.
        history: Whether observations end with the public record of the round before.
        render_mode: `"ansi"` (text), `"rgb_array"` (a picture), `"human"` (a window) or `None`.
        render_seat: The seat whose view is rendered; with `None`, all cards are open.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "JollyCat-v1",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        num_players: int = 4,
        *,
        version: int = 1,
        flat: bool = False,
        rules: RulesLike = DEFAULT_RULES,
        reward: str = "win",
        on_illegal: str = "raise",
        max_rounds: int = 1000,
        history: bool = False,
        render_mode: str | None = None,
        render_seat: int | None = None,
    ) -> None:
        options = check_options(num_players, rules, reward, on_illegal, max_rounds, history)
        check_version(version)
        self.flat = check_flag("flat", flat)
        self._renderer = None if render_mode is None else Renderer(render_mode)
        if render_seat is not None:
            render_seat = checks.whole_number("render_seat", render_seat, 0, options.players - 1)
        self.render_mode = render_mode
        self.render_seat = render_seat
        self.rules = options.rules
        self.possible_agents = [f"player_{seat}" for seat in range(options.players)]
        self.agents: list[str] = []
        spaces = {agent: observation_space(self.rules, history) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: space["observation"] if self.flat else space for agent, space in spaces.items()
        }
        self.action_spaces = {agent: action_space() for agent in self.possible_agents}
        self.state_space = state_space(options)
        self._names = tuple(self.possible_agents)
        self._seats = {agent: seat for seat, agent in enumerate(self._names)}
        self._game = Game(options)
        self._lenient = options.lenient
        self._pays_from = SHOWDOWN if options.by_tokens else WON
        self._paid = False  # whether `rewards` holds anything but zeros
        self._generator: np.random.Generator | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = upgraded("environments:aec", state)

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "gymnasium.spaces.Discrete[Any]":
        return self.action_spaces[agent]

    @property
    def np_random(self) -> np.random.Generator:
        """For wrappers that draw numbers. It follows from the seed, and deals no cards."""
        if self._generator is None:
            game = self._game
            entropy = np.random.SeedSequence(game.seed, spawn_key=[game.number])
            self._generator = np.random.default_rng(entropy)
        return self._generator

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start the first game of `seed`, or without one the next game."""
        self._game.reset(seed, options)
        names = self._names
        self.agents = list(names)
        self.agent_selection = names[self._game.seat]
        self.rewards = dict.fromkeys(names, 0.0)
        self._cumulative_rewards = dict.fromkeys(names, 0.0)
        self.terminations = dict.fromkeys(names, False)
        self.truncations = dict.fromkeys(names, False)
        info: dict[str, Any] = {"illegal_action": False} if self._lenient else {}
        self.infos = {agent: info.copy() for agent in names}
        if self.flat:
            for seat, agent in enumerate(names):
                self.infos[agent]["action_mask"] = self._game.mask(seat)
        self._paid, self._generator = False, None
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        self._require_reset("observe")
        seat = self._seats[checks.one_of("agent", agent, self._names)]
        return self._game.features(seat) if self.flat else self._game.observe(seat)

    def last(
        self, observe: bool = True
    ) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise no_game("last")
        agent = self.agent_selection
        observation: Observation = None
        if observe:
            seat = self._seats[agent]
            observation = self._game.features(seat) if self.flat else self._game.observe(seat)
        return (
            observation,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def last_round(self) -> LastRound | None:
        """The public record of the latest showdown; `None` in the first round."""
        return self._game.last_round

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self._require_reset("agent_iter")
        return self._turns(max_iter)

    def _turns(self, max_iter: int) -> Iterator[str]:
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def step(self, action: Any) -> None:
        game = self._game
        if game.seat == NOBODY:
            self._leave(action)
            return
        agent = self.agent_selection
        if type(action) is not int or (action and action != game.exchange) or self._lenient:
            action, illegal = game.legal(action)
            if self._lenient:
                self.infos[agent] = {**self.infos[agent], "illegal_action": illegal}
        self._cumulative_rewards[agent] = 0.0
        if self._paid:
            self.rewards, self._paid = dict.fromkeys(self._names, 0.0), False
        outcome = game.play(action)
        if outcome != MOVED:
            self._after_showdown(outcome)
        self.agent_selection = following = self._names[game.seat if outcome < WON else 0]
        if self.flat:  # in new dictionaries: those handed out must not change
            infos = self.infos
            infos[agent] = info = infos[agent].copy()
            info["action_mask"] = MASKS[0].copy()
            if outcome < WON:
                infos[following] = info = infos[following].copy()
                info["action_mask"] = MASKS[game.exchange].copy()
        if self.render_mode == "human":
            self.render()

    def _after_showdown(self, outcome: int) -> None:
        if outcome >= self._pays_from:
            self.rewards = dict(zip(self._names, self._game.rewards(), strict=True))
            self._paid = True
            self._accumulate_rewards()
            if outcome == WON:
                self.terminations = dict.fromkeys(self._names, True)
            elif outcome == TRUNCATED:
                self.truncations = dict.fromkeys(self._names, True)

    def _leave(self, action: Any) -> None:
        """After the game, each agent takes one last step, with the action `None`."""
        if not self.agents:
            raise no_game("step")
        if action is not None:
            raise UsageError(
                f"the game is over, so the only action is None, not {checks.brief(action)}"
            )
        agent = self.agent_selection
        self.agents.remove(agent)
        del self.terminations[agent], self.truncations[agent]
        del self._cumulative_rewards[agent], self.infos[agent]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        if self.agents:
            self.agent_selection = self.agents[0]

    def state(self) -> NDArray[np.float32]:
        self._require_reset("state")
        return self._game.state()

    def render(self) -> str | NDArray[np.uint8] | None:
        if self._renderer is None:
            gymnasium.logger.warn("render() draws nothing unless env() is given a render_mode")
            return None
        self._require_reset("render")
        return self._renderer.render(self._game, self.render_seat)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()

    def _require_reset(self, method: str) -> None:
        if self._game.seed is None:
            raise no_game(method)


env = JollyCatEnv
