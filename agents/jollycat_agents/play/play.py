"""`play`: seat the agents, run a game in the terminal, and save it however it ends."""

from collections.abc import Sequence
from dataclasses import replace

from jollycat_agents import storage
from jollycat_agents.play.replay import check_recordable
from jollycat_agents.play.replay_file import write_replay
from jollycat_agents.play.terminal import TerminalGame
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.printable import printable
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_seed
from jollycat_env.rules import check_players


def play_in_terminal(
    options: Options,
    vs: Sequence[str],
    hint: str | None,
    seed: int | None,
    out: str | None,
    *,
    overwrite: bool,
    grow: bool,
) -> None:
    """With `grow`, the table gets as many seats as the opponents need."""
    rules = options.rules
    if len(vs) >= (seats := rules.max_players if grow else options.players):
        raise UsageError(f"--vs lists {len(vs)} opponents, too many for {seats} seats")
    if len(vs) >= options.players:
        options = replace(options, players=check_players(rules, len(vs) + 1, "players"))
    path = None if out is None else storage.new_file(out, overwrite=overwrite, suffix=".json")
    if path is not None:
        check_recordable(options)
    opponents = [load_agent(spec, rules, options.players) for spec in vs]
    adviser = None if hint is None else load_agent(hint, rules, options.players)
    game = TerminalGame(options, check_seed(seed), opponents, adviser)
    try:
        game.play()
    except KeyboardInterrupt:
        print()
        raise
    finally:
        if path is not None:
            write_replay(path, game.replay())
            print(printable(f"Saved the replay as {path}."))
