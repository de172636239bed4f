"""What `leaderboard` says of a board. It is for the organiser, and so may hold real names."""

from collections.abc import Iterator, Sequence

from jollycat_agents.display import Part, Table
from jollycat_agents.leaderboards.intake.entries import NOT_RANKED
from jollycat_agents.leaderboards.intake.file_trees import is_clutter
from jollycat_agents.leaderboards.report.descriptions import look_alikes
from jollycat_agents.leaderboards.report.tables import caption, legend, summary
from jollycat_agents.leaderboards.results import Board


def of_board(board: Board) -> Iterator[Part]:
    yield caption(board)
    yield Table(*summary(board))
    yield from ("", *legend(board), "")
    for entry in board.entries:
        known = not board.pseudonymous or entry.built_in
        who = entry.label if known else f"{entry.label} ({entry.name})"
        if entry.reason:
            yield f"{who} failed ({entry.status}): {entry.reason}"
        if alike := look_alikes(board, entry):
            yield f"{who} plays almost exactly like {', '.join(alike)}."
    yield from passed_over(board.passed_over)


def passed_over(paths: Sequence[str]) -> Iterator[str]:
    paths = [path for path in paths if not path.endswith(NOT_RANKED)]  # each entry's note has those
    meant = [path for path in paths if not any(map(is_clutter, path.split("/")[1:]))]
    for path in meant:
        yield f"Passed over: {path}"
    if hidden := len(paths) - len(meant):
        yield f"Hidden or system files passed over: {hidden:,}. --json lists them."
