"""`jollycat compile`."""

from jollycat_agents.cli import output


def compile() -> None:
    """Compile everything now, so that nothing waits for it later: for images and clusters."""
    from jollycat_agents.compiling import compile_everything

    output.say(f"Everything is compiled, in {compile_everything()}.")
