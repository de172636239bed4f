"""Write the files that show a board."""

import datetime
import json
from dataclasses import asdict
from pathlib import Path

from jollycat_agents import storage
from jollycat_agents.leaderboards.folder import PUBLISHED
from jollycat_agents.leaderboards.report.page import as_page
from jollycat_agents.leaderboards.report.tables import as_csv, as_markdown
from jollycat_agents.leaderboards.results import Board


def publish(folder: Path, board: Board) -> None:
    text = json.dumps(asdict(board), indent=1) + "\n"
    contents = (text, as_csv(board), as_markdown(board), as_page(board, datetime.date.today()))
    for name, content in zip(PUBLISHED, contents, strict=True):
        storage.write_atomically(folder / name, content)
