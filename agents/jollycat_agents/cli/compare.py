"""`jollycat compare`."""

from functools import partial

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.grading.settings import CompareSettings


def compare(
    settings: flags.Flat[CompareSettings], *, pool: flags.Pool = None, json: flags.Json = False
) -> None:
    """Say which of two agents is better, by giving both the same deals and seats.

    By default the difference is found to within 0.05 points, by the cheapest method.
    """
    show = partial(output.show, json=json)
    output.run_and_show(lambda: jollycat_agents.compare(**flags.keywords(settings, pool)), show)
