"""`jollycat play` and `replay`."""

from dataclasses import dataclass

from jollycat_agents.cli import flags, output
from jollycat_agents.settings import RoundLimit, TableSettings


@dataclass(frozen=True, kw_only=True)
class _Table(RoundLimit, TableSettings):
    players: int | None = None
    """The table size, counting you: by default 4, or enough for --vs."""


_USUAL_TABLE = _Table()


def play(
    *,
    vs: list[str] | None = None,
    hint: str | None = None,
    out: str | None = None,
    overwrite: flags.Overwrite = False,
    table: flags.Flat[_Table] = _USUAL_TABLE,
    seed: int | None = None,
) -> None:
    """Play a game against agents in the terminal.

    Args:
        vs: The opponents, from your right, repeated to fill the table. By default odds.
        hint: An agent that says what it would do in your place.
        out: Save the game, finished or not, as a replay in this .json file.
        seed: The seed of the deals; by default a fresh one.
    """
    from jollycat_agents.play.play import play_in_terminal
    from jollycat_agents.policies.built_in.spec import BuiltIn
    from jollycat_agents.table_flags import table_options

    options = table_options(table.players, table.rules, table.tokens, table.max_rounds)
    play_in_terminal(
        options,
        vs or [BuiltIn("odds")],
        hint,
        seed,
        out,
        overwrite=overwrite,
        grow=table.players is None,
    )


def replay(
    file: str,
    /,
    *,
    out: str | None = None,
    seat: int | None = None,
    overwrite: flags.Overwrite = False,
) -> None:
    """Show a saved game as text, or draw it as a GIF.

    Args:
        file: A replay from play --out or evaluate --replays.
        out: Write this .gif file instead of text.
        seat: Show only what this seat saw; by default all cards are open.
    """
    from jollycat_agents import extras, storage
    from jollycat_agents.play.narration import narrate_replay
    from jollycat_agents.play.replay_file import read_replay
    from jollycat_env.checks import whole_number

    game = read_replay(file)
    if seat is not None:
        whole_number("seat", seat, 0, len(game.names) - 1)
    if out is None:
        for line in narrate_replay(game, seat):
            output.say(line)
        return
    path = storage.new_file(out, overwrite=overwrite, suffix=".gif")
    extras.require("render", "a GIF")
    from jollycat_agents.play.gif import write_gif

    frames = write_gif(path, game, seat, progress=True)
    output.say(f"Wrote {frames:,} frames to {path}.")
