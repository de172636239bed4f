"""Live torch modules and Stable-Baselines3 models as policies. Importing this loads no torch."""

import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies import advice
from jollycat_agents.policies.asking import from_torch
from jollycat_agents.policies.interface import (
    ON_ILLEGAL,
    Chances,
    Masks,
    Observations,
    OwnPolicy,
    PolicyError,
    checked_masks,
    from_exchange,
    wants_history,
)
from jollycat_agents.policies.loading import sb3_signs
from jollycat_agents.policies.loading.sb3_live import LiveModel, read_model
from jollycat_agents.policies.network import Scaling, chance_of_exchange
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.pickles import upgraded
from jollycat_env.rules import DEFAULT_RULES, Rules, RulesLike

OUTPUTS = ("logits", "probabilities", "values")
_TOLERANCE = 0.1  # how far a floor under probabilities may take their sum from 1
_switching = threading.RLock()  # two threads must not save and restore one module's mode at once


def torch_policy(
    module: Any,
    rules: RulesLike = DEFAULT_RULES,
    *,
    outputs: str | None = None,
    on_illegal: str | None = None,
    history: bool | None = None,
) -> Any:
    """A policy from a torch module that maps observations (n, features) to three outputs (n, 3).

    A Stable-Baselines3 model will do too, and needs neither `outputs` nor `on_illegal`. The module
    is not copied, so the policy follows its training; `copy.deepcopy` of the policy freezes it.

    Args:
        module: The module or the model.
        rules: The rules that it was made for.
        outputs: `"logits"` or `"probabilities"`, which are sampled from, or `"values"`, of which
            the first highest is played. Needed unless the module returns a `Categorical`.
        on_illegal: `"mask"` if the forbidden action is never chosen, or `"keep"` if it counts as
            keep, as it does in training without masks.
        history: Whether it takes the observation that has the last round. Needed only if it
            takes both observations, and answers them differently.
    """
    if history is not None and not isinstance(history, bool):
        raise UsageError(f"history must be True, False or None, not {checks.brief(history)}")
    if outputs is not None:
        checks.one_of("outputs", outputs, OUTPUTS)
    if on_illegal is not None:
        checks.one_of("on_illegal", on_illegal, ON_ILLEGAL)
    policy = from_module(module, Rules.load(rules), outputs, on_illegal, history)
    if policy is None:
        raise UsageError(f"{checks.brief(module)} is no torch module or Stable-Baselines3 model")
    return policy


def is_module(thing: object) -> bool:
    torch = sys.modules.get("torch")  # without it, nobody can have made one
    return torch is not None and isinstance(thing, torch.nn.Module)


def from_module(
    thing: Any,
    rules: Rules,
    outputs: str | None = None,
    on_illegal: str | None = None,
    history: bool | None = None,
) -> "TorchPolicy | RecurrentModel | None":
    """The policy of a module or a model. Anything else gives `None`."""
    if model := read_model(thing, needs_model=on_illegal is None):
        return _from_model(model, rules, outputs, on_illegal or model.on_illegal, history)
    if not is_module(thing):
        return None
    if on_illegal is None:
        raise UsageError(f"a torch module does not tell how it is played: {advice.TORCH_POLICY}")
    if history is None:
        history = wants_history(thing) or _takes_history(thing, rules)
    if outputs is None:
        answer = _trial(thing, _trial_rows(layout.size(rules, history)))
        if sys.modules["torch"].is_tensor(answer):
            raise _outputs_needed()
    return TorchPolicy(thing, rules, outputs, on_illegal, None, history)


def _from_model(
    model: LiveModel, rules: Rules, outputs: str | None, on_illegal: str, history: bool | None
) -> "TorchPolicy | RecurrentModel":
    own = "values" if model.greedy else "logits"
    if outputs not in (None, own):
        raise UsageError(f"the model's algorithm says that it gives {own}: leave out outputs")
    wide = sb3_signs.has_history(list(model.module.observation_space.shape), rules)
    if history not in (None, wide):
        raise UsageError(f"the model was trained with history={wide}")
    if model.is_recurrent:
        return RecurrentModel(model, rules, on_illegal, wide)
    return TorchPolicy(model.module, rules, own, on_illegal, model, wide)


def _outputs_needed() -> PolicyError:
    return PolicyError(f"the module returns no distribution, so {advice.TORCH_POLICY}")


def _takes_history(module: Any, rules: Rules) -> bool:
    """Which observation the module runs on. One that runs on both must answer them alike."""
    rows = _trial_rows(layout.size(rules, True))
    narrow, wide = _trial(module, rows[:, : layout.size(rules)]), _trial(module, rows)
    if narrow is None or wide is None:
        return wide is not None
    if not np.allclose(from_torch(narrow), from_torch(wide), atol=1e-6, equal_nan=True):
        raise UsageError(
            "the module runs on observations with and without the last round, and answers them "
            "differently: give torch_policy history=True or history=False"
        )
    return False


def _trial_rows(width: int) -> Observations:
    return np.random.default_rng(0).random((16, width), np.float32)


def _trial(module: Any, rows: Observations) -> Any:
    """Its three outputs, or `None` if it fails. A failure in play is reported there."""
    with suppress(Exception), _playing(module) as tensor:
        return _actors_part(module(tensor(rows)), len(rows))
    return None


@contextmanager
def eval_mode(module: Any) -> Iterator[None]:
    with _switching:
        # A frozen TorchScript module has no mode.
        training = {part for part in module.modules() if getattr(part, "training", False)}
        try:
            if training:
                module.eval()  # which a module may have overridden
            yield
        finally:
            if training:
                module.train(module in training)
                for part in module.modules():
                    part.training = part in training


@contextmanager
def _playing(module: Any) -> Iterator[Callable[[Any], Any]]:
    """Eval mode without gradients. It gives a function that makes tensors for this module."""
    import torch

    held = itertools.chain(module.parameters(), module.buffers())
    like = next((tensor for tensor in held if tensor.is_floating_point()), torch.empty(0))
    with eval_mode(module), torch.no_grad():
        yield lambda array: torch.tensor(array, dtype=like.dtype, device=like.device)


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
    """`outputs` is `None` for a module that returns a distribution."""

    def __init__(
        self,
        module: Any,
        rules: Rules,
        outputs: str | None,
        on_illegal: str,
        model: LiveModel | None,
        history: bool,
    ) -> None:
        self.model = model  # first, so that a copy has prepared the module when it gets there
        self.module, self.rules, self.history = module, rules, history
        self.outputs, self.on_illegal = outputs, on_illegal

    @property
    def greedy(self) -> bool:
        return self.outputs == "values"

    @property
    def scaling(self) -> Scaling | None:
        return self.model.scaling if self.model else None

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        logits = self.logits(layout.as_rows(observations, self.rules, self.history))
        if self.on_illegal == "mask" and (np.isneginf(logits) | (masks == 0)).all(1).any():
            raise PolicyError(
                "the module put all its probability on an action that the mask forbids"
            )
        return chance_of_exchange(logits, masks, self.on_illegal, self.greedy)

    def logits(self, rows: Observations) -> NDArray[np.float64]:
        """The logits, or the values, of observations that are not yet scaled."""
        if scaling := self.scaling:
            rows = scaling.apply(rows)
        with _playing(self.module) as tensor:
            output = (self.model.scores if self.model else self.module)(tensor(rows))
        part = _actors_part(output, len(rows))
        if _is_categorical(part):
            return np.asarray(from_torch(part.logits), np.float64)
        if self.outputs is None:
            raise _outputs_needed()
        numbers = np.asarray(from_torch(part), np.float64)
        return _logarithms(numbers) if self.outputs == "probabilities" else numbers

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("policies:module", state))


def _logarithms(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """As logits they are rescaled to a sum of 1, as they are by torch's `Categorical`."""
    sound = (chances >= 0).all(1) & (abs(chances.sum(1) - 1) <= _TOLERANCE)
    if not sound.all():
        raise PolicyError(
            f"the module returned {chances[sound.argmin()].tolist()}, which are no probabilities: "
            'if it ends in no softmax, its outputs are "logits" or "values"'
        )
    with np.errstate(divide="ignore"):
        return np.log(chances)


def _is_categorical(thing: object) -> bool:
    kinds = sys.modules["torch"].distributions
    return isinstance(thing, kinds.Categorical | kinds.OneHotCategorical)


def _actors_part(output: Any, rows: int) -> Any:
    """The one part with three outputs for each row. Any other must be `None` or a critic's values,
    since a state, or a second head that could be the actor's, would leave its play in doubt."""
    if isinstance(output, tuple | list | dict):
        parts = output.values() if isinstance(output, dict) else output
        values = ((), (rows,), (rows, 1))
        rest = [p for p in parts if p is not None and getattr(p, "shape", None) not in values]
        if len(rest) != 1:
            raise PolicyError(
                f"the module returned {type(output).__name__} with {len(rest)} parts that are no "
                "critic's values: let it return just the one that plays. With a state, it needs "
                f"initial_state and act; {advice.ACTOR}"
            )
        (output,) = rest
    numbers = output.logits if _is_categorical(output) else output
    is_tensor = sys.modules["torch"].is_tensor(numbers)
    if not is_tensor or numbers.shape != (rows, 3):
        got = f"shape {tuple(numbers.shape)}" if is_tensor else type(numbers).__name__
        raise PolicyError(f"the module returned {got}, not a tensor of shape ({rows}, 3)")
    return output
