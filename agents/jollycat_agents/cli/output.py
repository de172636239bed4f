"""Standard output: JSON, or lines in which users' text stays text."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from typing import Any, TypeVar

from jollycat_agents.display import Displayed, write
from jollycat_agents.printable import printable

Result = TypeVar("Result")


@contextmanager
def results_only() -> Iterator[None]:
    """While agents run, send whatever they print to standard error."""
    sys.stdout.flush()
    kept = os.dup(1)
    if not sys.stdout.isatty():  # on Windows, a console's stream raises if its descriptor moves
        os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def run_and_show(run: Callable[[], Result], report: Callable[[Result], None]) -> None:
    """If the work is stopped, show the figures of its games so far."""
    try:
        with results_only():
            result = run()
    except BaseException as error:
        if (partial := getattr(error, "partial", None)) is not None:
            report(partial)
        raise
    report(result)


def show(result: Displayed, json: bool, without: str | None = None) -> None:
    """`without` names a field that JSON cannot hold."""
    if json:
        print_json(result, without)
    else:
        write(result.parts())


def print_json(result: Any, without: str | None = None) -> None:
    content = {name: value for name, value in vars(result).items() if name != without}
    print(json.dumps(content, indent=2, default=asdict))


def say(text: str) -> None:
    print(printable(text))
