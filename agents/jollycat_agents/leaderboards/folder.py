"""A board's folder: whose games it holds, and the files that publish them."""

import datetime
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jollycat_agents import storage
from jollycat_agents.leaderboards import store
from jollycat_agents.leaderboards.page import as_page
from jollycat_agents.leaderboards.reports import as_csv, as_markdown
from jollycat_agents.leaderboards.results import VERSION, Board
from jollycat_agents.leaderboards.terms import Terms
from jollycat_agents.migrations import boards
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import KEYS, from_mapping

_PUBLISHED = ("results.json", "results.csv", "results.md", "index.html")


def kept_flags(folder: Path) -> dict[str, Any]:
    """The flags of the board in this folder, if it holds one."""
    if not (folder / store.FILE).exists():
        return {}
    with storage.sole_writer(folder), store.open_store(folder) as games:
        setting, flags = games.setting(), games.flags()
    if setting is None:
        return {}
    rules = from_mapping({key: value for key, value in setting.items() if key in KEYS})
    if flags is None and setting["version"] < VERSION:
        flags = boards.flags_of_format_1(folder)
    return (flags or {}) | {
        "rules": rules,
        "max_rounds": setting.get("max_rounds"),
    }


@contextmanager
def open_board(
    folder: Path, terms: Terms, seed: int | None, *, overwrite: bool
) -> Iterator[tuple[store.Store, int, bool]]:
    """The folder's games, its seed, and whether that was drawn: a new board without one draws."""
    setup = terms.setups[0]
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
            drawn = (games.flags() or {}).get("seed_was_drawn", seed is None)
            games.keep_flags(terms.flags | {"seed_was_drawn": drawn})
            seed = checks.whole_number("its seed", stored.get("seed"), 0, checks.MAX_SEED)
            if stored.get("version", VERSION) < VERSION:
                boards.announce_upgrade(folder)
                games.begin_again(stored, boards.still_holds)
            yield games, seed, drawn


def publish(folder: Path, board: Board) -> None:
    text = json.dumps(asdict(board), indent=1) + "\n"
    contents = (text, as_csv(board), as_markdown(board), as_page(board, datetime.date.today()))
    for name, content in zip(_PUBLISHED, contents, strict=True):
        storage.write_atomically(folder / name, content)
