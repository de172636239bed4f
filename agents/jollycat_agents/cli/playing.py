"""`jollycat play` and `replay`."""

from jollycat_agents.cli import flags, output


def play(
    *,
    vs: list[str] | None = None,
    hint: str | None = None,
    out: str | None = None,
    overwrite: flags.Overwrite = False,
    table: flags.Table = flags.DEFAULT_TABLE,
    max_rounds: flags.MaxRounds = 1000,
    seed: int | None = None,
) -> None:
    """Play a game against agents in the terminal.

    Args:
        vs: The opponents, from your right, repeated to fill the table. By default odds.
        hint: An agent that says what it would do in your place.
        out: Save the game, finished or not, as a replay in this .json file.
        seed: The seed of the deals; by default a fresh one.
    """
    from jollycat_agents import storage
    from jollycat_agents.evaluation.matches import table_options
    from jollycat_agents.playing.replay import check_recordable
    from jollycat_agents.playing.replay_file import write_replay
    from jollycat_agents.playing.terminal import TerminalGame
    from jollycat_agents.policies.specs import load_agent
    from jollycat_env.options import check_seed

    specs = vs or ["odds"]
    options = table_options(table.players, table.rules, table.tokens, max_rounds)
    if len(specs) >= options.players:
        seats = table.players or options.rules.max_players
        if len(specs) >= seats:
            raise ValueError(f"--vs lists {len(specs)} opponents, too many for {seats} seats")
        options = table_options(len(specs) + 1, options.rules, None, max_rounds)
    path = None if out is None else storage.new_file(out, overwrite=overwrite, suffix=".json")
    if path is not None:
        check_recordable(options)
    opponents = [load_agent(spec, options.rules, options.players) for spec in specs]
    adviser = None if hint is None else load_agent(hint, options.rules, options.players)
    game = TerminalGame(options, check_seed(seed), opponents, adviser)
    try:
        game.play()
    except KeyboardInterrupt:
        print()
        raise
    finally:
        if path is not None:
            write_replay(path, game.replay())
            output.say(f"Saved the replay as {path}.")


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
    from jollycat_agents.playing.narration import narrate_replay
    from jollycat_agents.playing.replay_file import read_replay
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
    from jollycat_agents.playing.gif import write_gif

    frames = write_gif(path, game, seat, progress=True)
    output.say(f"Wrote {frames:,} frames to {path}.")
