"""The entry point: dispatch to a command, and turn a user's mistake into one line."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from jollycat_agents.cli import analysis, evaluate, playing, ranking, train
from jollycat_agents.printable import printable
from jollycat_env.errors import UsageError

MISTAKE, INTERRUPTED = 2, 130

_COMMANDS: list[Callable[..., Any]] = [
    train.train,
    evaluate.evaluate,
    analysis.exploit,
    analysis.solve,
    analysis.explain,
    ranking.compare,
    ranking.leaderboard,
    ranking.check,
    playing.play,
    playing.replay,
]

app = App(
    name="jollycat",
    help="Train, evaluate and rank agents for the card game Jolly Cat.",
    help_format="plaintext",
    version=lambda: metadata.version("jollycat"),
    default_parameter=Parameter(negative_iterable=(), negative_none=(), consume_multiple=True),
)
for order, command in enumerate(_COMMANDS):
    app.command(command, sort_key=order)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        command, bound, _ = app.parse_args(
            _join_sizes(sys.argv[1:] if arguments is None else arguments),
            print_error=False,
            exit_on_error=False,
        )
        status = command(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        _say(f"stopped: {interrupt}" if str(interrupt) else "stopped")
        return INTERRUPTED
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except CycloptsError as error:
        _say(f"error: {' '.join(str(error).split())}")
        return MISTAKE
    except (UsageError, OSError, ModuleNotFoundError) as error:
        _say(f"error: {error}")
        return MISTAKE
    except MemoryError:
        _say("error: there is not enough memory for this request")
        return MISTAKE
    return int(status or 0)


def _join_sizes(arguments: Sequence[str]) -> list[str]:
    """Read `--players 4 6` as `--players 4,6`, without taking an agent after it for a size."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-2:-1] == ["--players"] and re.fullmatch(r"[0-9][0-9,-]*", argument):
            joined[-1] += f",{argument}"
        else:
            joined.append(argument)
    return joined


def _say(message: str) -> None:
    print(f"jollycat: {printable(message)}", file=sys.stderr)
