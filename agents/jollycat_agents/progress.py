"""Progress bars and remarks on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    Task,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from jollycat_agents.printable import printable
from jollycat_agents.watching import current_watch

Report: TypeAlias = Callable[[int, str], None]  # the work done so far, and a note
_SECONDS_BETWEEN_LINES, _WORTH_SAYING = 15, 4


class _Speed(ProgressColumn):
    def render(self, task: Task) -> Text:
        speed = task.finished_speed or task.speed
        return Text(f"{speed:,.{int(speed < 10)}f} {task.fields['unit']}/s" if speed else "")


def in_words(seconds: float) -> str:
    if seconds < 60:
        return f"about {max(5 * round(seconds / 5), 5)} seconds"
    size, unit = next(
        pair for pair in ((86_400, "day"), (3600, "hour"), (30, "minute")) if seconds >= 2 * pair[0]
    )
    count = round(seconds / max(size, 60))
    return f"about {rounded(count):,} {unit}{'s' * (count > 1)}"


def rounded(count: float) -> int:
    """To two figures."""
    return int(float(f"{count:.2g}"))


def is_long(seconds: float) -> bool:
    """Whether a wait is worth announcing."""
    return seconds > _WORTH_SAYING


def remark(text: str) -> None:
    text = printable(text)
    if watch := current_watch():
        watch.remarks.append(text)
    else:
        Console(stderr=True).print(text, markup=False, highlight=False, soft_wrap=True)


@contextmanager
def progress_bar(
    title: str, total: int | None, unit: str, *, show: bool | None
) -> Iterator[Report]:
    """A bar with speed and time left. Into a file or a pipe, a line now and then instead."""
    console = Console(stderr=True, quiet=not show)
    if not console.is_terminal:
        console.width = 160
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        _Speed(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[note]}", markup=False),
    )
    watch = current_watch() if show else None
    live = bool(show and console.is_terminal and not watch)
    bar = Progress(*columns, console=console, disable=not live, refresh_per_second=4)
    task = bar.add_task(title, total=total, unit=unit, note="")

    said = time.monotonic()

    def report(done: int, note: str) -> None:
        nonlocal said
        is_news = note not in ("", bar.tasks[0].fields["note"])
        bar.update(task, completed=done, note=note)
        if not (live or watch) and (is_news or time.monotonic() - said > _SECONDS_BETWEEN_LINES):
            said = time.monotonic()
            console.print(bar.make_tasks_table(bar.tasks))

    with ExitStack() as stack:
        if watch:
            stack.enter_context(watch.stage(lambda: bar.make_tasks_table(bar.tasks)))
        elif live:
            stack.enter_context(bar)
        yield report
