"""A board's folder: whose games it holds, and the files that publish them."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from jollycat_agents import storage
from jollycat_agents.leaderboards import store
from jollycat_agents.leaderboards.page import as_page
from jollycat_agents.leaderboards.reports import as_csv, as_markdown
from jollycat_agents.leaderboards.results import Board
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

_PUBLISHED = ("results.json", "results.csv", "results.md", "index.html")


@contextmanager
def open_board(
    folder: Path, setup: Options, seed: int | None, *, overwrite: bool
) -> Iterator[tuple[store.Store, int]]:
    """The folder's games and its seed. A new board without a seed draws one, and keeps it."""
    with storage.sole_writer(folder):
        published = [name for name in _PUBLISHED if (folder / name).exists()]
        if overwrite:
            # The journal goes last: without it, games that a kill left half-written look whole.
            for name in (*published, store.FILE, f"{store.FILE}-journal"):
                (folder / name).unlink(missing_ok=True)
        elif published and not (folder / store.FILE).exists():
            raise UsageError(
                f"{folder} has a {published[0]} but no {store.FILE} to go on from: "
                "choose another --out, or pass --overwrite"
            )
        shared = asdict(setup.rules) | {"max_rounds": setup.max_rounds}
        shared = json.loads(json.dumps(shared | {"environment_version": layout.VERSION}))
        with store.open_store(folder) as games:
            stored = games.setting()
            if stored is None:
                if not games.is_empty() or (published and not overwrite):
                    raise UsageError(f"{folder / store.FILE} is damaged: pass --overwrite")
                stored = shared | {"seed": secrets.randbits(32) if seed is None else seed}
                games.begin(stored)
            for key, value in (shared | ({} if seed is None else {"seed": seed})).items():
                if stored.get(key) != value:
                    raise UsageError(
                        f"the board in {folder} has {key} = {stored.get(key)}, not {value}: "
                        "choose another --out, or pass --overwrite"
                    )
            yield games, checks.whole_number("its seed", stored.get("seed"), 0, checks.MAX_SEED)


def publish(folder: Path, board: Board) -> None:
    text = json.dumps(asdict(board), indent=1) + "\n"
    contents = (text, as_csv(board), as_markdown(board), as_page(board))
    for name, content in zip(_PUBLISHED, contents, strict=True):
        storage.write_atomically(folder / name, content)
