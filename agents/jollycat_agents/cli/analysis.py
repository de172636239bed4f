"""`jollycat exploit`, `solve` and `explain`."""

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.grading.settings import ExplainSettings, ExploitSettings
from jollycat_agents.solver.settings import SolveSettings


def exploit(
    settings: flags.Flat[ExploitSettings] = ExploitSettings(), *, json: flags.Json = False
) -> None:
    """Measure how much a best response gains against copies of an agent, or beside --seats.

    By default the gain is found to within 0.02 points or a tenth of it, whichever is wider.
    """
    with output.results_only():
        result = jollycat_agents.exploit(**flags.keywords(settings))
    output.show(result, json, without="_policy")


def solve(
    settings: flags.Flat[SolveSettings] = SolveSettings(), *, json: flags.Json = False
) -> None:
    """Find an equilibrium, and certify it with an exact best response."""
    output.show(jollycat_agents.solve(**flags.keywords(settings)), json, without="policy")


def explain(settings: flags.Flat[ExplainSettings], *, json: flags.Json = False) -> None:
    """Show an agent's costliest mistakes, and its strategy beside the best response."""
    with output.results_only():
        result = jollycat_agents.explain(**flags.keywords(settings))
    output.show(result, json)
