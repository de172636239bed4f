"""Paired training: both actions are played on the same cards, and the luck is taken out.

Let L be a decision's lead, exchanging less keeping, counted in tokens. With an entropy weight T
(the temperature), the best policy has the log-odds E[L] / T. So the actor is fitted to that by
least squares, on a sample of its decisions that favours the close ones. Near a toss-up this is the
policy gradient with both actions' returns known; unlike that, it still corrects an actor that is
certain and wrong.

The critic reads only the tokens, and learns the chance of winning from one round to the next.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from jollycat_agents.arena.match_loop import joined_tables
from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.forecast import Forecast, build_forecast
from jollycat_agents.luck.habits import habits_from, new_tallies, tally_habits
from jollycat_agents.luck.playouts import LEARNER, Playouts
from jollycat_agents.policies.agent import Agent, Player
from jollycat_agents.policies.network import Layer, forward_pass
from jollycat_agents.training.rollout import Rollout
from jollycat_agents.training.run_ppo import RunPPO
from jollycat_agents.training.weights import actor_of, weights_of
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep

_LAST_TEMPERATURE = 8e-4
_TOSSES, _LAST_TOSSES = 0.1, 0.004  # the share of coin tosses falls by the first, to the second
_CLOSE = 0.1  # a decision with this lead is played out half as often as a toss-up
_RAREST = 0.08  # and the clearest with this chance
_CRITIC_SHARE = 1 / 24  # whole rounds for each decision
_LEAST_STAKE = 0.004  # a token counts as worth at least this chance of winning
_HABITS_EVERY, _HABITS_FADE = 16, 0.7  # rollouts; and what is left of the older tallies
_HEAD_SPEED = 0.1  # over the temperature


class PairedPPO(RunPPO):
    gentler, critic_first = 3, 0.1

    def _setup_model(self) -> None:
        super()._setup_model()
        env = self._tables()
        self._tallies = new_tallies(deck_of(env.rules), env._largest, 2)
        self._habits = habits_from(self._tallies)
        self._temperature = np.array([self._first_temperature])  # the logits are scaled for it
        self._forecast: Forecast | None = None
        self._seen: list[tuple[Array, Array, Array]] = []
        self._opponents: list[Player] = []

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_forecast", "_seen", "_opponents"]

    @property
    def _first_temperature(self) -> float:
        return max(float(self.ent_coef(1.0)), _LAST_TEMPERATURE)  # type: ignore[operator]

    def carried_arrays(self) -> dict[str, Array]:
        """Runs store the temperature under the key `heat`."""
        return {"tallies": self._tallies, "habits": self._habits, "heat": self._temperature}

    def start_from(self, layers: Sequence[Layer]) -> None:
        super().start_from(layers)
        self._temperature[:] = _LAST_TEMPERATURE  # as at the end of a paired run

    def _forward(self, observations: Array, deals: Array) -> tuple[torch.Tensor, torch.Tensor]:
        """This critic values no decision."""
        hidden = self.policy.mlp_extractor.forward_actor(self._tensor(observations))
        keep, trade, draw = self.policy.action_net(hidden).unbind(1)
        odds = torch.where(torch.as_tensor(deals, device=self.device), draw, trade) - keep
        return odds, torch.zeros_like(odds)

    def _account_for(
        self, rollout: Rollout, row: int, before: BatchStep, actions: Array
    ) -> dict[str, Any]:
        found = super()._account_for(rollout, row, before, actions)
        found.pop("values", None)
        return found

    def _chances(self, odds: Array) -> Array:
        """A few moves are coin tosses, so that it also learns what to do after others' mistakes."""
        self._seen.append((odds, *self._tables()._copy_tables(self._opponents)))
        begun = self.num_timesteps - (len(self._seen) - 1) * self.n_envs  # this rollout
        chances, left = super()._chances(odds), 1.0 - begun / self._total_timesteps
        return np.asarray(chances + (_LAST_TOSSES + _TOSSES * left**2) * (0.5 - chances))

    def train(self) -> None:
        rollout, generator = self.current_rollout(), self._generator(1)
        by_step = list(zip(*self._seen, strict=True))
        odds, tables = np.concatenate(by_step[0]), joined_tables(by_step[1])
        occupants, playouts = np.concatenate(by_step[2]), self._playouts()
        self._seen, self._opponents = [], []

        closeness = 1 / (1 + (odds * self._temperature / _CLOSE) ** 2)
        chances = (_RAREST + closeness) * self._actor_learns()
        chosen = generator.permutation(np.flatnonzero(generator.random(len(odds)) < chances))
        leads, stakes = playouts.leads(tables.take(chosen), occupants[chosen])
        stakes = np.maximum(stakes, _LEAST_STAKE)
        rows = rollout.observations[rollout.first :].reshape(len(odds), -1).take(chosen, 0)
        weights = stakes * len(stakes) / max(stakes.sum(), _LEAST_STAKE)
        decisions = rows, rollout.deals[rollout.first :].take(chosen), leads / stakes, weights

        sources = generator.integers(len(odds), size=max(round(len(odds) * _CRITIC_SHARE), 1))
        states, worths, rounds = playouts.whole_rounds(tables.take(sources), occupants[sources])
        kinds = (occupants[sources] != LEARNER).astype(np.int64)
        tally_habits(deck_of(playouts.rules), rounds, kinds, self._tallies)
        self._update(decisions, (*states, worths), round(len(odds) / (self.batch_size or 1)))

    def _update(self, decisions: Sequence[Array], rounds: Sequence[Array], parts: int) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        self._anneal()
        self._set_speeds(_HEAD_SPEED / self._temperature.item())
        parts = max(parts, 1)
        for _ in range(self.n_epochs):
            self._n_updates += 1
            for part in range(parts):
                actor = self._actor_loss(*(array[part::parts] for array in decisions))
                critic = self._critic_loss(*(array[part::parts] for array in rounds))
                self.policy.optimizer.zero_grad()
                (actor + critic).backward()  # type: ignore[no-untyped-call]
                self.policy.optimizer.step()
        self.logger.record("train/lead_loss", actor.item())
        self.logger.record("train/value_loss", critic.item())

    def _playouts(self) -> Playouts:
        rules, rollouts = self._tables().rules, self.num_timesteps // (self.n_steps * self.n_envs)
        if rollouts % _HABITS_EVERY == 2:
            self._habits[:], self._forecast = habits_from(self._tallies), None
            self._tallies *= _HABITS_FADE
        if self._forecast is None:
            own, others = self._habits[0], self._habits[int(bool(self._opponents))]
            self._forecast = build_forecast(deck_of(rules), own, others)
        critic = forward_pass(self._critic_layers(), "relu")
        players = [self._stand_in(), *self._opponents]
        return Playouts(rules, players, lambda x: critic(x)[:, 0], self._habits, self._forecast)

    def _stand_in(self) -> Player:
        """Who plays the learner's seats in a playout."""
        return Agent("the learner", actor_of(self.policy, self._tables().rules))

    def _critic_layers(self) -> list[Layer]:
        return weights_of([*self.policy.mlp_extractor.value_net, self.policy.value_net])

    def _critic_odds(self, rows: torch.Tensor) -> torch.Tensor:
        odds: torch.Tensor = self.policy.value_net(self.policy.mlp_extractor.forward_critic(rows))
        return odds[:, 0]

    def _anneal(self) -> None:
        """Lower the temperature, and scale the logits so that they stand for the same leads."""
        left = max(self._current_progress_remaining, 0)
        temperature = _LAST_TEMPERATURE + (self._first_temperature - _LAST_TEMPERATURE) * left**2
        if self._actor_learns():
            with torch.no_grad():
                for parameter in self.policy.action_net.parameters():
                    parameter.mul_(self._temperature.item() / temperature)
            self._temperature[:] = temperature

    def _actor_loss(self, rows: Array, deals: Array, leads: Array, weights: Array) -> torch.Tensor:
        guesses = self._forward(rows, deals)[0] * self._temperature.item()
        errors = self._tensor(weights) * (guesses - self._tensor(leads)) ** 2
        loss: torch.Tensor = errors.sum() / max(len(rows), 1)
        return loss

    def _critic_loss(self, rows: Array, rough_odds: Array, worths: Array) -> torch.Tensor:
        odds = self._critic_odds(self._tensor(rows)) + self._tensor(rough_odds)
        # Cross-entropy, written out: with its luck taken out, a worth may lie outside 0 to 1.
        losses: torch.Tensor = functional.softplus(odds) - self._tensor(worths) * odds
        return losses.sum() / max(len(odds), 1)

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)
