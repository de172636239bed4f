"""The progress of a Python call, for someone at a terminal or a notebook.

It appears only once the call has lasted a moment. One line then follows the stages, and gives way
at the end to the time that they took.
"""

import functools
import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.segment import Segments
from rich.text import Text

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_SHORT_CALL, _BETWEEN_UPDATES = 2.0, 0.25  # seconds

_outermost = threading.Lock()  # held by the one call that may show progress unasked
_here = threading.local()


class Watch:
    """Drawn by a thread of its own, since a stage may report nothing for a long time.

    Attributes:
        remarks: Lines to show above the stage.
    """

    def __init__(self, delay: float) -> None:
        self._stages: list[Callable[[], RenderableType]] = []
        self.remarks: list[str] = []
        self._console, self._delay, self._began = Console(stderr=True), delay, time.monotonic()
        self._ended, self._succeeded = threading.Event(), False

    @contextmanager
    def running(self) -> Iterator[None]:
        (thread := threading.Thread(target=self._follow, daemon=True)).start()
        _here.watch = self
        try:
            yield
            self._succeeded = True
        finally:
            _here.watch = None
            self._ended.set()
            thread.join()

    @contextmanager
    def stage(self, picture: Callable[[], RenderableType]) -> Iterator[None]:
        """Of stages within each other, the innermost is shown."""
        self._stages.append(picture)
        try:
            yield
        finally:
            self._stages.remove(picture)

    def _follow(self) -> None:
        if self._delay and self._ended.wait(self._delay):
            return
        with self._in_notebook() if self._console.is_jupyter else self._in_terminal() as draw:
            while not self._ended.is_set():
                stages = self._stages[-1:]
                draw(stages[0]() if stages else Text(f"Working, {self._elapsed()} so far"))
                self._ended.wait(_BETWEEN_UPDATES)
            draw(Text(f"{'Done in' if self._succeeded else 'Stopped after'} {self._elapsed()}."))

    def _elapsed(self) -> str:
        return f"{time.monotonic() - self._began:,.0f} s"

    @contextmanager
    def _in_terminal(self) -> Iterator[Callable[[RenderableType], None]]:
        """What the caller prints still goes where it went. A second line here would erase it."""
        console = self._console

        def draw(picture: RenderableType) -> None:
            while self.remarks:
                console.print(Text(self.remarks.pop(0)), soft_wrap=True)
            line, *_ = console.render_lines(picture, console.options.update_width(200), pad=False)
            live.update(Segments(line), refresh=True)

        with Live(
            console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
        ) as live:
            yield draw

    @contextmanager
    def _in_notebook(self) -> Iterator[Callable[[RenderableType], None]]:
        """One output that is updated in place. Rich's own way would need ipywidgets."""
        output = import_module("IPython.display").display(Text(), display_id=True)
        # A notebook can show a `Padding`, and not a bare `Group`.
        yield lambda picture: output.update(Padding(Group(*map(Text, self.remarks), picture), 0))


def current_watch() -> Watch | None:
    """That of the call which this thread is in."""
    return getattr(_here, "watch", None)


def stay_silent() -> None:
    """For a worker, which shares its parent's terminal."""
    _outermost.acquire(blocking=False)


def shows_progress(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Give a function's keyword `progress` its default: true where someone is watching.

    A call within another, or in a worker, stays silent unless it is asked.
    """

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Result:
        with _showing(keywords.get("progress")) as shown:
            keywords["progress"] = shown
            return function(*arguments, **keywords)

    return call


@contextmanager
def _showing(asked: bool | None) -> Iterator[bool]:
    if not _outermost.acquire(blocking=False):
        yield bool(asked)
        return
    try:
        in_notebook = Console().is_jupyter
        watched = in_notebook or (sys.stderr is not None and sys.stderr.isatty())
        unasked = asked is None and watched and multiprocessing.parent_process() is None
        if unasked or (asked and in_notebook):
            with Watch(_SHORT_CALL if unasked else 0).running():
                yield True
        else:
            yield bool(asked)
    finally:
        _outermost.release()
