"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

With G a matrix's gradient, L and R running means of G G' and G' G, and P and Q their eigenvectors,

    step = P adam(P' G Q) Q'.

One-hot features come in very different frequencies and are strongly correlated, which plain Adam
cannot undo. For networks this small the rotations cost little, and save over half the samples.
"""

import inspect
from collections.abc import Iterable
from typing import Any

import torch

from jollycat_agents.migrations.sb3_models import refuse_schedules_as_numbers

refuse_schedules_as_numbers()  # here, since opening a saved model imports its optimiser

_REFRESH = 20  # steps between eigendecompositions
_WARM_UP = 20
_WIDEST = 512  # a wider matrix gets plain Adam


class Soap(torch.optim.Optimizer):
    # Torch wraps these for its compiler, which they would then load: a second at every start.
    add_param_group = inspect.unwrap(torch.optim.Optimizer.add_param_group)
    zero_grad = inspect.unwrap(torch.optim.Optimizer.zero_grad)
    state_dict = inspect.unwrap(torch.optim.Optimizer.state_dict)
    load_state_dict = inspect.unwrap(torch.optim.Optimizer.load_state_dict)

    def __init__(
        self, params: Any, lr: float, betas: tuple[float, float] = (0.9, 0.99), eps: float = 1e-8
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps})
        self._speeds: dict[torch.Tensor, float] = {}

    def speed_up(self, parameters: Iterable[torch.Tensor], factor: float) -> None:
        """Multiply the learning rate of these parameters."""
        self._speeds |= dict.fromkeys(parameters, factor)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_speeds": self._speeds}

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        with torch.no_grad():
            for group in self.param_groups:
                for parameter in group["params"]:
                    if parameter.grad is not None:
                        self._update(parameter, parameter.grad, group)

    def _update(self, parameter: torch.Tensor, grad: torch.Tensor, group: dict[str, Any]) -> None:
        state, (first, second) = self.state[parameter], group["betas"]
        if not state:
            state |= _fresh_state(grad)
        step = int(state["step"].add_(1))
        mean = state["mean"].lerp_(grad, 1 - first)
        if rotates := "left" in state:
            state["left"].addmm_(grad, grad.T, beta=second, alpha=1 - second)
            state["right"].addmm_(grad.T, grad, beta=second, alpha=1 - second)
            if step % _REFRESH == 1 or step < _WARM_UP // 2:
                _refresh_bases(state)
            grad, mean = (state["rows"].T @ matrix @ state["columns"] for matrix in (grad, mean))
        square = state["square"].lerp_(grad * grad, 1 - second)
        change = mean / square.div(1 - second**step).sqrt_().add_(group["eps"])
        if rotates:
            change = state["rows"] @ change @ state["columns"].T
        rate = group["lr"] * self._speeds.get(parameter, 1) * min(step / _WARM_UP, 1)
        parameter.sub_(change, alpha=rate / (1 - first**step))


def _fresh_state(grad: torch.Tensor) -> dict[str, torch.Tensor]:
    state = {"step": torch.zeros((), dtype=torch.int64)}
    state |= {"mean": torch.zeros_like(grad), "square": torch.zeros_like(grad)}
    if grad.ndim == 2 and max(grad.shape) <= _WIDEST:
        rows, columns = (torch.eye(size).to(grad) for size in grad.shape)
        state |= {"rows": rows, "columns": columns, "left": 0 * rows, "right": 0 * columns}
    return state


def _refresh_bases(state: dict[str, torch.Tensor]) -> None:
    """New eigenvectors, with the running squares carried over to them."""
    rows, columns = (
        torch.linalg.eigh(state[side].cpu().double()).eigenvectors.to(state[side]).contiguous()
        for side in ("left", "right")
    )
    overlaps = (rows.T @ state["rows"]).square(), (state["columns"].T @ columns).square()
    state |= {
        "rows": rows,
        "columns": columns,
        "square": overlaps[0] @ state["square"] @ overlaps[1],
    }
