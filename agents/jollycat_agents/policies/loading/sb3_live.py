"""How a live Stable-Baselines3 model played in training. Importing this loads no torch."""

import gc
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from jollycat_agents.policies.interface import declared_on_illegal, is_policy
from jollycat_agents.policies.loading import sb3_signs
from jollycat_agents.policies.network import Scaling
from jollycat_env.errors import UsageError

_LIBRARIES = ("stable_baselines3.", "sb3_contrib.")


@dataclass
class LiveModel:
    """All of a model that decides its play. Unlike the model, it can be copied and pickled.

    Attributes:
        module: The model's `policy`.
        statistics: The `VecNormalize` that it learns under, which a copy holds as a `Scaling`.
    """

    module: Any
    on_illegal: str
    statistics: Any = None

    @property
    def greedy(self) -> bool:
        return not hasattr(self.module, "get_distribution")

    @property
    def scaling(self) -> Scaling | None:
        source = self.statistics
        if source is None or isinstance(source, Scaling):
            return source
        deviation = np.sqrt(source.obs_rms.var + source.epsilon)
        clip = np.full_like(deviation, min(source.clip_obs, sys.float_info.max))
        return Scaling(source.obs_rms.mean.copy(), deviation, clip)

    def scores(self, rows: Any) -> Any:
        """The three logits, or for a greedy model the three values, of scaled observations."""
        module = self.module
        if not self.greedy:
            return module.get_distribution(rows).distribution.logits
        if hasattr(module, "action_net"):  # ARS
            return module.action_net(module.extract_features(rows, module.features_extractor))
        if hasattr(module, "features_dim"):  # the network inside a DQN's or a QR-DQN's policy
            values = module(rows)
        else:
            values = (module.q_net if hasattr(module, "q_net") else module.quantile_net)(rows)
        return values.mean(1) if values.ndim == 3 else values

    @property
    def is_recurrent(self) -> bool:
        return hasattr(self.module, "lstm_actor")

    def step(self, rows: Any, states: tuple[Any, Any]) -> tuple[Any, tuple[Any, Any]]:
        """A recurrent model's logits, and its LSTM's next states."""
        chosen, states = self.module.get_distribution(rows, states, rows.new_zeros(len(rows)))
        return chosen.distribution.logits, states

    def __getstate__(self) -> dict[str, Any]:
        # The last distribution holds a graph, which cannot be copied. Each call makes a new one.
        if hasattr(self.module, "action_dist"):
            self.module.action_dist.distribution = None
        return vars(self) | {"statistics": self.scaling}


def read_model(thing: Any, *, needs_model: bool = True) -> LiveModel | None:
    """A model or its bare policy, read or refused. Anything else gives `None`.

    With `needs_model`, a policy whose model is gone is refused, since its wrappers are unknown.
    """
    if isinstance(thing, LiveModel):
        return thing
    if "stable_baselines3" not in sys.modules:  # then nobody can have made one
        return None
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.policies import BasePolicy

    if isinstance(thing, BaseAlgorithm):
        model, module = thing, thing.policy
    elif isinstance(thing, BasePolicy):
        model, module = _owner(thing, BaseAlgorithm), thing
    else:
        return None
    if model is None and needs_model:
        raise UsageError(
            "it is a policy that was copied or has outlived its model, and only the model knows "
            "its wrappers: pass the model, or copy.deepcopy(load_policy(model)) to freeze it. If "
            'it had none, torch_policy(policy, on_illegal="keep") plays it, or "mask" with masks'
        )
    masks = hasattr(getattr(module, "action_dist", None), "apply_masking")
    masks = masks and not _learned_without_masks(model)
    live = LiveModel(module, declared_on_illegal(thing) or ("mask" if masks else "keep"))
    space: Any = module.observation_space
    if len(space.shape or ()) != 1 or not hasattr(space, "low"):
        raise sb3_signs.wrapper_error("its observation is no flat array")
    actions: Any = module.action_space
    sb3_signs.check_actions(None if getattr(actions, "start", 1) else actions.n)
    if model is None:
        sb3_signs.check_observations(space.low, space.high, None, None, off_policy=False)
    else:
        live.statistics = _statistics(model)
    if not type(module).__module__.startswith(_LIBRARIES):
        _check_own_class(live)
    return live


def _learned_without_masks(model: Any) -> bool:
    """After `learn(use_masking=False)`, a `MaskablePPO`'s last rollout allowed every action."""
    buffer = getattr(getattr(model, "rollout_buffer", None), "__dict__", {})
    return bool(buffer.get("full") and "action_masks" in buffer and buffer["action_masks"].all())


def portable(agent: Any) -> Any:
    """The agent in a form that plays the same after pickling, which a model may not."""
    model = None if is_policy(agent) else read_model(agent)
    return model or agent


def _owner(module: Any, algorithm: type) -> Any:
    """The model that a bare policy belongs to. Only it knows the wrappers, and no link leads up."""
    for thing in gc.get_objects():
        if algorithm in type(thing).__mro__:
            policy = vars(thing).get("policy")
            if policy is not None and module in policy.modules():
                return thing
    return None


def _statistics(model: Any) -> Any:
    """The `VecNormalize` that scales the model's observations, if one does."""
    from jollycat_agents.policies.loading.sb3_wrappers import normalisers

    layers, space = normalisers(model.env), model.observation_space
    scaling = [layer for layer in layers if layer.norm_obs]
    last, original = model._last_obs, model._last_original_obs
    off_policy = hasattr(model, "replay_buffer")
    if len(scaling) > 1:
        raise sb3_signs.wrapper_error("its environment normalises observations twice")
    if scaling and model.num_timesteps and last is None:  # it was given this environment afterwards
        if original is None:
            raise UsageError(
                "it was not trained under the VecNormalize that it has now: "
                "load it without an environment"
            )
        if scaling[0].obs_rms.count < min(model.num_timesteps / 2, 100):
            raise UsageError(
                "its VecNormalize is new, and not the one that it was trained under. "
                + sb3_signs.STATISTICS_ADVICE
            )
    if scaling:
        _check_nothing_follows(model.env, scaling[0], last)
        last, original = original, None
    elif layers and last is None:  # rewards alone are scaled
        last = original
    sb3_signs.check_observations(space.low, space.high, last, original, off_policy=off_policy)
    return scaling[0] if scaling else None


def _check_nothing_follows(env: Any, normaliser: Any, last: Any) -> None:
    """Scaling hides what a vector wrapper of the user's own does after it, so compare the two."""
    while env is not normaliser and type(env).__module__.startswith(_LIBRARIES):
        env = env.venv
    if env is normaliser or last is None:
        return
    if not np.array_equal(normaliser.normalize_obs(normaliser.old_obs), last):
        raise sb3_signs.wrapper_error(
            f"its {type(env).__name__} may change what VecNormalize gives"
        )


def _check_own_class(live: LiveModel) -> None:
    """A subclass may choose its actions without the parts that `scores` reads."""
    import torch

    module, agrees = live.module, False
    rows = np.random.default_rng(0).random((64, *module.observation_space.shape)) < 0.2
    modes = {part: part.training for part in module.modules()}
    with torch.no_grad(), suppress(AttributeError):
        try:
            tensor = module.eval().obs_to_tensor(rows.astype(np.float32))[0]
            if live.is_recurrent:
                agrees = _forward_agrees_with_step(live, tensor)
            elif live.greedy:
                best = live.scores(tensor).max(1).indices
                agrees = torch.equal(module._predict(tensor, deterministic=True), best)
            else:
                best = live.scores(tensor).max(1).values
                agrees = torch.allclose(module(tensor, deterministic=True)[2], best, atol=1e-4)
        finally:
            for part, training in modes.items():
                part.training = training
    if not agrees:
        raise UsageError(
            f"its {type(module).__name__} chooses actions in a way of its own. "
            + sb3_signs.ACTOR_ADVICE
        )


def _forward_agrees_with_step(live: LiveModel, rows: Any) -> bool:
    import torch
    from sb3_contrib.common.recurrent.type_aliases import RNNStates

    depth, _, width = live.module.lstm_hidden_state_shape
    states = (rows.new_full((depth, len(rows), width), 0.5),) * 2
    logits, after = live.step(rows, states)
    starts = rows.new_zeros(len(rows))
    *_, best, own = live.module(rows, RNNStates(states, states), starts, deterministic=True)
    pairs = zip((best, *own.pi), (logits.max(1).values, *after), strict=True)
    return all(torch.allclose(theirs, ours, atol=1e-4) for theirs, ours in pairs)
