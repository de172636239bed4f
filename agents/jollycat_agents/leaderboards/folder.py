"""A board's two folders: the flags that it keeps, and the store of the games that it holds."""

import filecmp
import json
import secrets
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from jollycat_agents import storage
from jollycat_agents.leaderboards import store
from jollycat_agents.leaderboards.plan import BoardPlan
from jollycat_agents.leaderboards.private import (
    PAGE,
    check_private,
    make_private,
    move,
    move_private,
    note_owner,
    owner_of,
    private_folder,
)
from jollycat_agents.leaderboards.results import VERSION
from jollycat_agents.leaderboards.settings import KEPT
from jollycat_agents.migrations import boards
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import KEYS, from_mapping

REPORTS = ("results.json", "results.csv", "results.md")
_SEED_BITS = 53  # too many to be searched for from an entry's cards, and exact in any JSON reader


@dataclass(frozen=True)
class Folders:
    """`out` holds only what may be published.

    `stored_in` is where the games lie before a run, which moves them to `private`.
    """

    out: Path
    private: Path
    stored_in: Path


def find_folders(out: storage.PathLike, given: storage.PathLike | None) -> Folders:
    folder, private = storage.folder_path(out), private_folder(out, given)
    check_private(private, folder)
    usual = [private_folder(out)] * (owner_of(private_folder(out)) in (None, folder.resolve()))
    places = (private, *usual, folder)  # the last, if an earlier release made it
    first, *others = [each for each in places if (each / store.FILE).exists()] or [private]
    stored_in = first
    for other in (each for each in others if each.resolve() != first.resolve()):
        if not filecmp.cmp(first / store.FILE, other / store.FILE, shallow=False):
            raise UsageError(f"{first} and {other} each hold a board's games: move one away")
        stored_in = other  # a move was cut short
    return Folders(folder, private, stored_in)


def kept_flags(folders: Folders, given: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that a board hands on to a run that is `given` these."""
    if not given.get("overwrite"):
        return _stored_flags(folders)
    if "names" in given:
        return {}
    # Pseudonyms outlast even `overwrite`, lest a forgotten flag publish the real names.
    with suppress(UsageError, OSError), warnings.catch_warnings(action="ignore"):
        if flags := _stored_flags(folders):
            return {"names": flags.get("names", False)}
    results = folders.out / "results.json"
    if results.is_file() and b'"pseudonymous": true' in results.read_bytes():
        raise UsageError(f"the board in {folders.out} has pseudonyms: pass --names or --no-names")
    return {}


def _stored_flags(folders: Folders) -> dict[str, Any]:
    folder = folders.stored_in
    if not (folder / store.FILE).exists():
        if published := _published(folders.out):
            raise UsageError(
                f"{folders.out} holds {published[0]}, but there are no games to go on from in "
                f"{folders.private}: say where they are with --private, choose another --out, "
                "or pass --overwrite"
            )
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


def _published(out: Path) -> list[str]:
    return [name for name in (*REPORTS, PAGE) if (out / name).exists()]


@contextmanager
def open_board(folders: Folders, plan: BoardPlan) -> Iterator[tuple[store.Store, int, bool]]:
    """The board's games, its seed, and whether that was drawn: a new board without one draws."""
    private = folders.private
    with storage.sole_writer(folders.out):
        if plan.settings.overwrite:
            _remove(folders)
        elif folders.stored_in != private:
            with store.open_store(folders.stored_in) as games:
                _begin(games, folders, plan)  # a run that is refused moves nothing
        make_private(private)
        with storage.sole_writer(private):
            if folders.stored_in == folders.out:
                move(boards.files_to_move(folders.out, private))
            elif folders.stored_in != private:
                move_private(folders.stored_in, private, last=store.FILE)
            note_owner(private, folders.out)
            with store.open_store(private) as games:
                header, drawn = _begin(games, folders, plan)
                if header.get("version", VERSION) < VERSION:
                    boards.upgrade(games, header, folders.out, private)
                seed = checks.whole_number("its seed", header.get("seed"), 0, checks.MAX_SEED)
                yield games, seed, drawn


def _remove(folders: Folders) -> None:
    # The journal goes last: without it, games that a kill left half-written look whole.
    for name in (PAGE, *REPORTS, store.FILE, f"{store.FILE}-journal"):
        for folder in {folders.out, folders.private, folders.stored_in}:
            (folder / name).unlink(missing_ok=True)


def _begin(games: store.Store, folders: Folders, plan: BoardPlan) -> tuple[dict[str, Any], bool]:
    """Keep the run's flags, unless it asks for other games than are stored. It gives the store's
    header, and whether the seed was drawn."""
    setup, seed = plan.setups[0], plan.settings.seed
    shared = asdict(setup.rules) | {"max_rounds": setup.max_rounds}
    shared = json.loads(json.dumps(shared | {"environment_version": layout.VERSION}))
    stored = games.header()
    if stored is None:
        if not games.is_empty() or _published(folders.out):
            raise UsageError(f"{folders.stored_in / store.FILE} is damaged: pass --overwrite")
        stored = shared | {"seed": secrets.randbits(_SEED_BITS) if seed is None else seed}
        games.begin(stored)
    for key, value in (shared | ({} if seed is None else {"seed": seed})).items():
        if stored.get(key) != value:
            has = "another seed" if key == "seed" else f"{key} = {stored.get(key)}"  # a secret
            raise UsageError(
                f"the board in {folders.out} has {has}, not {value}: "
                "choose another --out, or pass --overwrite"
            )
    drawn = (games.flags() or {}).get("seed_was_drawn", seed is None)
    games.keep_flags(plan.flags | {"seed_was_drawn": drawn})
    return stored, drawn
