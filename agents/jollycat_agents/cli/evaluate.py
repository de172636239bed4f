"""`jollycat evaluate`."""

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.display import write
from jollycat_agents.grading.settings import EvaluateSettings


def evaluate(
    settings: flags.Flat[EvaluateSettings],
    *,
    pool: flags.Pool = None,
    details: flags.Switch = False,
    json: flags.Json = False,
) -> None:
    """Measure an agent's win rate among copies of each opponent, or beside a line-up.

    By default each win rate is found to within 0.05 points, by the cheapest method.

    Args:
        details: Also show each seat's win rate, the games won, and the length of a game.
    """

    def show(result: "jollycat_agents.Evaluation") -> None:
        return output.print_json(result) if json else write(result.parts(details=details))

    output.run_and_show(lambda: jollycat_agents.evaluate(**flags.keywords(settings, pool)), show)
