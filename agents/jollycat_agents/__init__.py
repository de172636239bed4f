"""Agents for Jolly Cat: policies, training and evaluation.

Names load when they are first used, so that commands start quickly.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from jollycat_agents.moved import Moved

if TYPE_CHECKING:
    from jollycat_agents.analysis.explain import Explanation, explain
    from jollycat_agents.analysis.exploit import Exploitation, exploit
    from jollycat_agents.arena.pool import Pool
    from jollycat_agents.evaluation.compare import compare
    from jollycat_agents.evaluation.evaluate import Evaluation, evaluate
    from jollycat_agents.evaluation.paired import Comparison
    from jollycat_agents.evaluation.sampled import MatchResult
    from jollycat_agents.leaderboards.ranking import leaderboard
    from jollycat_agents.leaderboards.results import Board, Rate, Standing
    from jollycat_agents.policies.interface import Policy
    from jollycat_agents.policies.loading.saving import save_policy
    from jollycat_agents.policies.loading.specs import load_policy
    from jollycat_agents.policies.loading.torch_module import torch_policy
    from jollycat_agents.solver.mistakes import Chart, Mistake
    from jollycat_agents.solver.solve import Solution, solve
    from jollycat_agents.training.credit import SeatAdvantages, seat_advantages
    from jollycat_agents.training.run import Training, train
    from jollycat_env.errors import UsageError

_HOMES = {
    "Board": ".leaderboards.results",
    "Chart": ".solver.mistakes",
    "Comparison": ".evaluation.paired",
    "Evaluation": ".evaluation.evaluate",
    "Explanation": ".analysis.explain",
    "Exploitation": ".analysis.exploit",
    "MatchResult": ".evaluation.sampled",
    "Mistake": ".solver.mistakes",
    "Rate": ".leaderboards.results",
    "SeatAdvantages": ".training.credit",
    "Solution": ".solver.solve",
    "Standing": ".leaderboards.results",
    "Training": ".training.run",
    "UsageError": "jollycat_env.errors",
    "Policy": ".policies.interface",
    "Pool": ".arena.pool",
    "compare": ".evaluation.compare",
    "evaluate": ".evaluation.evaluate",
    "explain": ".analysis.explain",
    "exploit": ".analysis.exploit",
    "leaderboard": ".leaderboards.ranking",
    "load_policy": ".policies.loading.specs",
    "save_policy": ".policies.loading.saving",
    "seat_advantages": ".training.credit",
    "solve": ".solver.solve",
    "torch_policy": ".policies.loading.torch_module",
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


sys.meta_path.append(Moved())


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
