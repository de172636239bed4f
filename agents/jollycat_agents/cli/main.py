"""The entry point: dispatch to a command, and turn a user's mistake into one line."""

import gc
import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import Any, NoReturn

from cyclopts import App, CycloptsError, Parameter

from jollycat_agents.cli import (
    analysis,
    benchmark,
    check,
    compare,
    compiling,
    evaluate,
    playing,
    ranking,
    train,
)
from jollycat_agents.cli.numbers import convert_flag
from jollycat_agents.printable import printable

MISTAKE, INTERRUPTED = 2, 130
_TRACEBACK = "--traceback"

_COMMANDS: list[Callable[..., Any]] = [
    train.train,
    evaluate.evaluate,
    analysis.exploit,
    analysis.solve,
    analysis.explain,
    compare.compare,
    benchmark.benchmark,
    ranking.leaderboard,
    check.check,
    playing.play,
    playing.replay,
    compiling.compile,
]

app = App(
    name="jollycat",
    help="Train, evaluate and rank agents for the card game Jolly Cat.",
    help_epilogue=f"Add {_TRACEBACK} to any command to see where an error arose.",
    help_format="plaintext",
    version=lambda: metadata.version("jollycat"),
    default_parameter=Parameter(
        converter=convert_flag, negative_iterable=(), negative_none=(), consume_multiple=True
    ),
)
for order, command in enumerate(_COMMANDS):
    app.command(command, sort_key=order)


def program(*first: str) -> NoReturn:
    """`main`, in a process that is ours alone. `first` goes before the user's arguments."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would spin as it loads
    gc.set_threshold(100_000)  # the libraries make a million objects as they load
    status = main([*first, *sys.argv[1:]])
    users_code = sys.modules.get("jollycat_agents.policies.loading.user_code")
    if not (users_code and users_code.FilePolicy.any_has_run):  # which may have a file to flush
        gc.freeze()  # spares the last collection, which takes most of a second after torch
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a letter of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            return _run([word for word in words if word != _TRACEBACK])
    except KeyboardInterrupt as interrupt:
        _say(f"stopped: {interrupt}" if str(interrupt) else "stopped")
        return INTERRUPTED
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if (mistake := _mistake(error)) is None:
            raise  # a fault of ours, which Python reports with its traceback
        if _TRACEBACK in words:
            _print_traceback(error)
        _say(f"error: {mistake}")
        return MISTAKE


def _run(words: list[str]) -> int:
    command, bound, _ = app.parse_args(words, print_error=False, exit_on_error=False)
    status = command(*bound.args, **bound.kwargs)
    sys.stdout.flush()
    return int(status or 0)


def _mistake(error: Exception) -> str | None:
    """What to tell the user, if the cause lies in the request or the machine."""
    if isinstance(error, CycloptsError):
        return " ".join(str(error).split())
    if isinstance(error, MemoryError):
        return "there is not enough memory for this request"
    from jollycat_env.errors import UsageError  # here, so that --help loads no environment

    return str(error) if isinstance(error, UsageError | OSError | ModuleNotFoundError) else None


def _print_traceback(error: BaseException) -> None:
    link: BaseException | None = error
    while link is not None:  # errors are often raised anew to add a name: show the first ones too
        link.__suppress_context__ = False
        link = link.__cause__ or link.__context__
    for line in "".join(traceback.format_exception(error)).splitlines():
        print(printable(line), file=sys.stderr)


def _say(message: str) -> None:
    print(f"jollycat: {printable(message)}", file=sys.stderr)
