"""A board's folder: the flags that it keeps, and the store of the games that it holds."""

import json
import secrets
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jollycat_agents import storage
from jollycat_agents.leaderboards import store
from jollycat_agents.leaderboards.plan import BoardPlan
from jollycat_agents.leaderboards.results import VERSION
from jollycat_agents.leaderboards.settings import KEPT
from jollycat_agents.migrations import boards
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import KEYS, from_mapping

PUBLISHED = ("results.json", "results.csv", "results.md", "index.html")


def kept_flags(folder: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that the board in this folder hands on to a run that is `given` these."""
    if not given.get("overwrite"):
        return _stored_flags(folder)
    if "names" in given:
        return {}
    # Pseudonyms outlast even `overwrite`, lest a forgotten flag publish the real names.
    with suppress(UsageError, OSError), warnings.catch_warnings(action="ignore"):
        if flags := _stored_flags(folder):
            return {"names": flags.get("names", False)}
    results = folder / "results.json"
    if results.is_file() and b'"pseudonymous": true' in results.read_bytes():
        raise UsageError(f"the board in {folder} has pseudonyms: pass --names or --no-names")
    return {}


def _stored_flags(folder: Path) -> dict[str, Any]:
    if not (folder / store.FILE).exists():
        return {}
    with storage.sole_writer(folder), store.open_store(folder) as games:
        header, flags = games.header(), games.flags()
    if header is None:
        return {}
    rules = from_mapping({key: value for key, value in header.items() if key in KEYS})
    if flags is None and header["version"] < VERSION:
        flags = boards.flags_of_format_1(folder)
    kept = {name: value for name, value in (flags or {}).items() if name in KEPT}
    return kept | {"rules": rules, "max_rounds": header.get("max_rounds")}


@contextmanager
def open_board(folder: Path, plan: BoardPlan) -> Iterator[tuple[store.Store, int, bool]]:
    """The folder's games, its seed, and whether that was drawn: a new board without one draws."""
    setup, seed, overwrite = plan.setups[0], plan.settings.seed, plan.settings.overwrite
    with storage.sole_writer(folder):
        published = [name for name in PUBLISHED if (folder / name).exists()]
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
            stored = games.header()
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
            games.keep_flags(plan.flags | {"seed_was_drawn": drawn})
            seed = checks.whole_number("its seed", stored.get("seed"), 0, checks.MAX_SEED)
            if stored.get("version", VERSION) < VERSION:
                boards.announce_upgrade(folder)
                games.begin_again(stored, boards.still_holds)
            yield games, seed, drawn
