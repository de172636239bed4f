"""Agents for Jolly Cat: policies, training and evaluation.

Names load when they are first used, so that commands start quickly.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from jollycat_agents.migrations.pickles.names import OldModules

if TYPE_CHECKING:
    from jollycat_agents.analysis.explain import Explanation as Explanation
    from jollycat_agents.analysis.explain import Mistake as Mistake
    from jollycat_agents.analysis.explain import explain as explain
    from jollycat_agents.analysis.exploit import Exploitation as Exploitation
    from jollycat_agents.analysis.exploit import exploit as exploit
    from jollycat_agents.arena.pool import Pool as Pool
    from jollycat_agents.grading.compare import compare as compare
    from jollycat_agents.grading.evaluate import Evaluation as Evaluation
    from jollycat_agents.grading.evaluate import evaluate as evaluate
    from jollycat_agents.grading.paired import Comparison as Comparison
    from jollycat_agents.grading.sampled import MatchResult as MatchResult
    from jollycat_agents.leaderboards.ranking import leaderboard as leaderboard
    from jollycat_agents.leaderboards.results import Board as Board
    from jollycat_agents.leaderboards.results import Rate as Rate
    from jollycat_agents.leaderboards.results import Standing as Standing
    from jollycat_agents.policies.interface import Policy as Policy
    from jollycat_agents.policies.loading.saving import save_policy as save_policy
    from jollycat_agents.policies.loading.specs import load_policy as load_policy
    from jollycat_agents.policies.loading.torch_module import torch_policy as torch_policy
    from jollycat_agents.solver.mistakes import Chart as Chart
    from jollycat_agents.solver.solve import Solution as Solution
    from jollycat_agents.solver.solve import solve as solve
    from jollycat_agents.training.credit import SeatAdvantages as SeatAdvantages
    from jollycat_agents.training.credit import seat_advantages as seat_advantages
    from jollycat_agents.training.run import Training as Training
    from jollycat_agents.training.run import train as train
    from jollycat_env.errors import UsageError as UsageError

_NAMES = {
    ".analysis.explain": "Explanation Mistake explain",
    ".analysis.exploit": "Exploitation exploit",
    ".arena.pool": "Pool",
    ".grading.compare": "compare",
    ".grading.evaluate": "Evaluation evaluate",
    ".grading.paired": "Comparison",
    ".grading.sampled": "MatchResult",
    ".leaderboards.ranking": "leaderboard",
    ".leaderboards.results": "Board Rate Standing",
    ".policies.interface": "Policy",
    ".policies.loading.saving": "save_policy",
    ".policies.loading.specs": "load_policy",
    ".policies.loading.torch_module": "torch_policy",
    ".solver.mistakes": "Chart",
    ".solver.solve": "Solution solve",
    ".training.credit": "SeatAdvantages seat_advantages",
    ".training.run": "Training train",
    "jollycat_env.errors": "UsageError",
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_HOMES)

sys.meta_path.append(OldModules())


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
