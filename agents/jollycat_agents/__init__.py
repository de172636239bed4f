"""Agents for Jolly Cat: policies, training and evaluation.

Names load when they are first used, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jollycat_agents.adapters.credit import SeatAdvantages, seat_advantages
    from jollycat_agents.adapters.pool import Pool
    from jollycat_agents.board.results import Board, Rate, Standing
    from jollycat_agents.commands.compare import compare
    from jollycat_agents.commands.evaluate import Evaluation, evaluate
    from jollycat_agents.commands.explain import Explanation, explain
    from jollycat_agents.commands.exploit import Exploitation, exploit
    from jollycat_agents.commands.leaderboard import leaderboard
    from jollycat_agents.commands.solve import Solution, solve
    from jollycat_agents.evaluation.paired import Comparison
    from jollycat_agents.evaluation.sampled import MatchResult
    from jollycat_agents.exact.mistakes import Chart, Mistake
    from jollycat_agents.policies.interface import Policy
    from jollycat_agents.policies.saving import save_policy
    from jollycat_agents.policies.specs import load_policy
    from jollycat_agents.policies.torch_module import torch_policy
    from jollycat_agents.training.run import Training, train
    from jollycat_env.errors import UsageError

_HOMES = {
    "Board": ".board.results",
    "Chart": ".exact.mistakes",
    "Comparison": ".evaluation.paired",
    "Evaluation": ".commands.evaluate",
    "Explanation": ".commands.explain",
    "Exploitation": ".commands.exploit",
    "MatchResult": ".evaluation.sampled",
    "Mistake": ".exact.mistakes",
    "Rate": ".board.results",
    "SeatAdvantages": ".adapters.credit",
    "Solution": ".commands.solve",
    "Standing": ".board.results",
    "Training": ".training.run",
    "UsageError": "jollycat_env.errors",
    "Policy": ".policies.interface",
    "Pool": ".adapters.pool",
    "compare": ".commands.compare",
    "evaluate": ".commands.evaluate",
    "explain": ".commands.explain",
    "exploit": ".commands.exploit",
    "leaderboard": ".commands.leaderboard",
    "load_policy": ".policies.specs",
    "save_policy": ".policies.saving",
    "seat_advantages": ".adapters.credit",
    "solve": ".commands.solve",
    "torch_policy": ".policies.torch_module",
    "train": ".training.run",
}

__all__ = [
    "Board",
    "Chart",
    "Comparison",
    "Evaluation",
    "Explanation",
    "Exploitation",
    "MatchResult",
    "Mistake",
    "Policy",
    "Pool",
    "Rate",
    "SeatAdvantages",
    "Solution",
    "Standing",
    "Training",
    "UsageError",
    "compare",
    "evaluate",
    "explain",
    "exploit",
    "leaderboard",
    "load_policy",
    "save_policy",
    "seat_advantages",
    "solve",
    "torch_policy",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
