"""`solve`: an equilibrium, certified by an exact best response."""

import numbers
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jollycat_agents import storage
from jollycat_agents.citable import Citable, origin
from jollycat_agents.display import Displayed, Part
from jollycat_agents.policies.interface import Policy
from jollycat_agents.policies.loading import files
from jollycat_agents.progress import progress_bar
from jollycat_agents.settings import takes
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.checkpoint import checkpoint_beside
from jollycat_agents.solver.cost import FirstIterations, usual_iterations
from jollycat_agents.solver.equilibrium import Search, find_equilibrium
from jollycat_agents.solver.settings import SolveSettings
from jollycat_agents.solver.size import size_of
from jollycat_agents.solver.strategy import as_lookup
from jollycat_agents.table_flags import table_options
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.watching import shows_progress
from jollycat_env import checks
from jollycat_env.errors import UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SMALL_GAME = 10_000  # information sets; an iteration then takes about a millisecond


@dataclass(frozen=True)
class Solution(Citable, Displayed):
    """A solved game.

    Attributes:
        gain: What an exact best response gains against `policy`.
        seat_values: Each seat's win rate, counted from the first dealer's right.
        converged: Whether `gain` met the target before the iterations ran out.
        out: The file that holds `policy`, if it was saved.
    """

    players: int
    gain: float
    seat_values: tuple[float, ...]
    iterations: int
    converged: bool
    policy: Policy
    out: str | None = None

    def parts(self) -> Iterator[Part]:
        verdict = "" if self.converged else ", which misses the target"
        yield f"Certified gain after {self.iterations} iterations: {self.gain:.1e}{verdict}."
        values = ", ".join(f"{value:.4%}" for value in self.seat_values)
        yield f"Seats win, from the first dealer's right: {values}."
        yield (
            f"Saved to {self.out}."
            if self.out
            else "Pass --out FILE.safetensors to save the policy."
        )

    def records(self) -> list[dict[str, Any]]:
        """A row for each seat, from the first dealer's right."""
        return [
            {"seat": seat, "win_rate": value, "gain": self.gain, "converged": self.converged}
            for seat, value in enumerate(self.seat_values, 1)
        ]

    def plot(self) -> "Figure":
        """What each seat wins."""
        from jollycat_agents.figures import Dot, dot_plot

        dots = [Dot(f"seat {seat}", value) for seat, value in enumerate(self.seat_values, 1)]
        title = f"Seats from the first dealer's right, at a gain of {self.gain:.1e}"
        return dot_plot(title, dots, fair_share=1 / self.players)


@shows_progress
@one_blas_thread()
@takes(SolveSettings)
def solve(settings: SolveSettings) -> Solution:
    """Search until the gain is at most `target`, or for `iterations`, and save the policy to `out`.

    The target is by default 1e-6, and 1e-10 for a game as small as Le Her. With `out`, a search
    that was killed goes on from its checkpoint.
    """
    options = table_options(settings.players, settings.rules, settings.tokens)
    out, overwrite, target = settings.out, settings.overwrite, settings.target
    iterations = checks.whole_number("iterations", settings.iterations, 1, 10**7)
    if target is not None and not (isinstance(target, numbers.Real) and 1e-12 <= target <= 1):
        raise UsageError(f"target must be from 1e-12 to 1, not {checks.brief(target)}")
    path = None if out is None else storage.new_file(out, overwrite=overwrite, suffix=files.SUFFIX)
    chain = chain_for(options, "use `train` to learn a policy, or fewer --players or --tokens")
    small = sum(block.count * len(block.graph.keys) for block in chain.blocks) < _SMALL_GAME
    target = target or (1e-10 if small else 1e-6)
    size = size_of(options.rules, options.players).information_sets
    cost = FirstIterations(min(usual_iterations(target), iterations), size, settings.shown)
    search, lowest = Search.start(chain), 1.0
    with (
        checkpoint_beside(path, chain) if path else nullcontext() as checkpoint,
        progress_bar("Solving", None, "iterations", show=settings.shown) as report,
    ):

        def on_iteration(estimate: float, resumable: bool) -> None:
            nonlocal lowest
            lowest = min(lowest, estimate)
            cost.hear(search.iterations)
            report(search.iterations, f"gain down to about {lowest:.0e}, target {target:.0e}")
            if checkpoint and resumable:
                checkpoint.save_if_due(search)

        if checkpoint:
            checkpoint.restore(search)
            if search.iterations:
                report(search.iterations, f"resumed at iteration {search.iterations}")
        gain, seat_values = find_equilibrium(chain, search, target, iterations, on_iteration)
        policy = as_lookup(chain, search.strategy)
        if path:
            storage.new_file(path, overwrite=overwrite, suffix=files.SUFFIX)  # still free?
            files.write_policy(path, policy, gain=gain, iterations=search.iterations)
    figures = (gain, seat_values, search.iterations, gain <= target)
    saved = None if out is None else str(out)
    return Solution(chain.players, *figures, policy, saved, **origin(options.rules))
