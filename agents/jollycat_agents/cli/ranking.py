"""`jollycat leaderboard`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.display import write
from jollycat_agents.settings import Switch

if TYPE_CHECKING:
    from jollycat_agents.leaderboards.settings import BoardSettings as GivenSettings
else:
    from jollycat_agents.leaderboards.settings import GivenSettings

_NONE_GIVEN = GivenSettings()


def leaderboard(
    *entries: Annotated[str, Parameter(required=True)],
    out: str,
    settings: flags.Flat[GivenSettings] = _NONE_GIVEN,
    no_names: Switch = False,
    json: flags.Json = False,
) -> None:
    """Rank many entries, and write a page to publish.

    The defaults are a new board's. Later, a flag that is left out keeps the board's value.

    Args:
        entries: Specs, or classes: folders or archives with a hand-in in each file or folder.
        out: The board's folder, which may be published whole. A later run goes on from it.
        no_names: Show the hand-ins' own names again, on a board that had --names.
    """
    if no_names and settings.names is not None:
        raise jollycat_agents.UsageError("choose one of --names and --no-names")
    given = flags.keywords(settings) | ({"names": False} if no_names else {})
    board = jollycat_agents.leaderboard(*entries, out=out, **given)
    if json:
        return output.print_json(board)
    from jollycat_agents.leaderboards.private import private_folder

    write(board.parts())
    output.say(f"See {out}/index.html. All of that folder may be published.")
    private = private_folder(out, settings.private)
    output.say(f"Keep {private} to yourself: it has the seed, the real names and the games.")
