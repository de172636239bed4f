"""Write the files that show a board."""

import datetime
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jollycat_agents import storage
from jollycat_agents.leaderboards.folder import REPORTS
from jollycat_agents.leaderboards.private import PAGE
from jollycat_agents.leaderboards.report.page import as_page
from jollycat_agents.leaderboards.report.public import public_board, public_fields
from jollycat_agents.leaderboards.report.tables import as_csv, as_markdown
from jollycat_agents.leaderboards.results import Board


def publish(out: Path, private: Path, board: Board) -> None:
    """The organiser's reports go in `private`, and those for everyone in `out`, with the page."""
    public, page = public_board(board), as_page(board, datetime.date.today())
    _write_reports(private, board, asdict(board))
    _write_reports(out, public, public_fields(public))
    storage.write_atomically(out / PAGE, page)


def _write_reports(folder: Path, board: Board, fields: dict[str, Any]) -> None:
    contents = (json.dumps(fields, indent=1) + "\n", as_csv(board), as_markdown(board))
    for name, content in zip(REPORTS, contents, strict=True):
        storage.write_atomically(folder / name, content)
