"""Live torch modules and Stable-Baselines3 models as policies. Importing this loads no torch."""

import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies.interface import (
    ON_ILLEGAL,
    Chances,
    Masks,
    Observations,
    OwnPolicy,
    PolicyError,
    checked_masks,
    declared_on_illegal,
    from_exchange,
    from_torch,
    wants_history,
)
from jollycat_agents.policies.loading import sb3_signs
from jollycat_agents.policies.loading.sb3_live import LiveModel, read_model
from jollycat_agents.policies.network import Scaling, chance_of_exchange
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules, RulesLike

_switching = threading.RLock()  # two threads must not save and restore one module's mode at once


def torch_policy(
    module: Any,
    rules: RulesLike = "jolly_cat",
    *,
    on_illegal: str | None = None,
    history: bool | None = None,
) -> Any:
    """A policy from a torch module that maps observations (n, features) to logits (n, 3).

    A Stable-Baselines3 model, or its `policy`, will do too. The module is not copied, so the policy
    follows its training; `copy.deepcopy` of the policy freezes it.

    Args:
        module: The module or the model.
        rules: The rules that it was made for.
        on_illegal: `"keep"` if it was trained without masks, so that a forbidden action counts as
            keep, or `"mask"` to drop that action. By default a model plays as its algorithm does,
            and a module is masked.
        history: Whether it takes the observation that has the last round. By default, the width
            of its input tells.
    """
    if history is not None and not isinstance(history, bool):
        raise UsageError(f"history must be True, False or None, not {checks.brief(history)}")
    policy = from_module(module, Rules.load(rules), on_illegal, history)
    if policy is None:
        raise UsageError(f"{checks.brief(module)} is no torch module or Stable-Baselines3 model")
    return policy


def from_module(
    thing: Any, rules: Rules, on_illegal: str | None = None, history: bool | None = None
) -> "TorchPolicy | RecurrentModel | None":
    """The policy of a module or a model. Anything else gives `None`."""
    torch = sys.modules.get("torch")
    if torch is None:  # then nobody can have made one
        return None
    # An object of the user's own that has `predict` and a `policy` is taken for a model.
    held = getattr(thing, "policy", None) if hasattr(thing, "predict") else None
    for item in (thing, held):
        model = read_model(item)
        if model or isinstance(item, torch.nn.Module):
            if on_illegal is None:
                on_illegal = model.on_illegal if model else declared_on_illegal(thing) or "mask"
            checks.one_of("on_illegal", on_illegal, ON_ILLEGAL)
            if model is None:
                if history is None:
                    history = wants_history(thing) or _needs_history(item, rules)
                return TorchPolicy(item, rules, on_illegal, None, history)
            wide = sb3_signs.has_history(list(model.module.observation_space.shape), rules)
            if history not in (None, wide):
                raise UsageError(f"the model was trained with history={wide}")
            if model.is_recurrent:
                return RecurrentModel(model, rules, on_illegal, wide)
            return TorchPolicy(model.module, rules, on_illegal, model, wide)
    return None


def _needs_history(module: Any, rules: Rules) -> bool:
    """Whether it takes only wide rows. Its weights cannot tell: a hidden layer may be that wide."""

    def takes(history: bool) -> bool:
        with suppress(Exception), _playing(module) as tensor:
            module(tensor(np.zeros((2, layout.size(rules, history)), np.float32)))
            return True
        return False

    lazy = sys.modules["torch"].nn.parameter.is_lazy
    widths = {n for weights in module.parameters() if not lazy(weights) for n in weights.shape}
    return layout.size(rules, True) in widths and not takes(False) and takes(True)


@contextmanager
def _playing(module: Any) -> Iterator[Callable[[Any], Any]]:
    """Eval mode without gradients. It gives a function that makes tensors for this module."""
    import torch

    held = itertools.chain(module.parameters(), module.buffers())
    like = next((tensor for tensor in held if tensor.is_floating_point()), torch.empty(0))
    with _switching, torch.no_grad():
        training = [part for part in module.modules() if part.training]
        try:
            for part in training:
                part.training = False
            yield lambda array: torch.tensor(array, dtype=like.dtype, device=like.device)
        finally:
            for part in training:
                part.training = True


class RecurrentModel:
    """A live `RecurrentPPO`. Its state is laid out as that of `Lstm`."""

    def __init__(self, model: LiveModel, rules: Rules, on_illegal: str, history: bool) -> None:
        self.model, self.rules, self.on_illegal, self.history = model, rules, on_illegal, history

    def initial_state(self, count: int) -> NDArray[np.float32]:
        depth, _, width = self.model.module.lstm_hidden_state_shape
        return np.zeros((count, 2, depth, width), np.float32)

    def act(self, observations: Observations, action_masks: Masks, state: Any) -> tuple[Any, Any]:
        rows = layout.as_rows(observations, self.rules, self.history)
        masks = checked_masks(action_masks, rows)
        if scaling := self.model.scaling:
            rows = scaling.apply(rows)
        with _playing(self.model.module) as tensor:
            output, content = tensor(np.ascontiguousarray(np.transpose(state, (1, 2, 0, 3))))
            logits, after = self.model.step(tensor(rows), (output, content))
        chances = chance_of_exchange(from_torch(logits), masks, self.on_illegal, False)
        state = np.array(from_torch(after), np.float32).transpose(2, 0, 1, 3)
        return from_exchange(chances, masks), state


class TorchPolicy(OwnPolicy):
    history = False  # for the first release's pickles

    def __init__(
        self, module: Any, rules: Rules, on_illegal: str, model: LiveModel | None, history: bool
    ) -> None:
        self.model = model  # first, so that a copy has prepared the module when it gets there
        self.module, self.rules, self.on_illegal, self.history = module, rules, on_illegal, history
        self.greedy = bool(model and model.greedy)
        self._gives_probabilities: bool | None = None

    @property
    def scaling(self) -> Scaling | None:
        return self.model.scaling if self.model else None

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        logits = self.logits(layout.as_rows(observations, self.rules, self.history))
        return chance_of_exchange(logits, masks, self.on_illegal, self.greedy)

    def logits(self, rows: Observations) -> NDArray[np.float64]:
        output = self._run(scaling.apply(rows) if (scaling := self.scaling) else rows)
        if self.model is None and self._ends_in_softmax(output):
            return np.log(np.maximum(output, 1e-300))
        return output

    def _ends_in_softmax(self, output: NDArray[np.float64]) -> bool:
        """Logits can look like probabilities by chance in one row, but not in many."""
        if self._gives_probabilities is None and len(output):
            if _are_probabilities(output):
                shape = (64, layout.size(self.rules, self.history))
                output = self._run(np.random.default_rng(0).random(shape, np.float32).round())
            constant_logits = np.isin(output, (0, 1)).all() and (output == output[0]).all()
            self._gives_probabilities = _are_probabilities(output) and not constant_logits
        return bool(self._gives_probabilities) and _are_probabilities(output)

    def _run(self, rows: Observations) -> NDArray[np.float64]:
        import torch

        with _playing(self.module) as tensor:
            output = (self.model.scores if self.model else self.module)(tensor(rows))
        logits = _actors_part(output, len(rows))
        if not isinstance(logits, torch.Tensor) or logits.shape != (len(rows), 3):
            got = (
                f"shape {tuple(logits.shape)}" if torch.is_tensor(logits) else type(logits).__name__
            )
            advice = "; with a state, it needs initial_state and act: see docs/agents.md"
            raise PolicyError(
                f"the module returned {got}, not logits of shape ({len(rows)}, 3)"
                + advice * isinstance(logits, tuple | list | dict)
            )
        return np.asarray(from_torch(logits), np.float64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "model" not in state:  # pickled by the first release
            state = vars(torch_policy(state["module"], state["rules"]))
        vars(self).update(state)


def _are_probabilities(output: NDArray[np.float64]) -> bool:
    return bool((output >= 0).all() and (abs(output.sum(1) - 1) < 1e-4).all())


def _actors_part(output: Any, rows: int) -> Any:
    """The logits of a distribution, or those beside a critic's values. A state is no such value."""
    if isinstance(output, tuple | list | dict):
        parts = output.values() if isinstance(output, dict) else output
        values = ((rows,), (rows, 1))
        rest = [p for p in parts if p is not None and getattr(p, "shape", None) not in values]
        output = rest[0] if len(rest) == 1 else output
    is_distribution = isinstance(output, sys.modules["torch"].distributions.Distribution)
    return getattr(output, "logits", output) if is_distribution else output
