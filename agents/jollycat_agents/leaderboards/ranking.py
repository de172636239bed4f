"""`leaderboard`: rank many entries, and say which places are real."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from jollycat_agents import extras, storage
from jollycat_agents.leaderboards.command_entries import sources
from jollycat_agents.leaderboards.contest import Contest
from jollycat_agents.leaderboards.entries import gather
from jollycat_agents.leaderboards.folder import kept_flags, open_board, publish
from jollycat_agents.leaderboards.labels import given_labels, own_labels
from jollycat_agents.leaderboards.names_file import read_names
from jollycat_agents.leaderboards.results import Board
from jollycat_agents.leaderboards.standings import standings
from jollycat_agents.leaderboards.terms import announce_changes, settle_terms
from jollycat_agents.leaderboards.venue import Venue
from jollycat_agents.policies.built_in import population
from jollycat_agents.policies.loading.specs import AgentLike, listed
from jollycat_env.errors import UsageError
from jollycat_env.options import check_seed
from jollycat_env.rules import RulesLike


def leaderboard(
    *entries: AgentLike | Sequence[AgentLike] | Mapping[str, AgentLike],
    out: storage.PathLike,
    folders: str | None = None,
    names: storage.PathLike | Literal[False] | None = None,
    games: int | None = None,
    head_to_head: int | None = None,
    adjust: bool | None = None,
    rank_by: str | None = None,
    pools: str | Sequence[str] | None = None,
    gain: bool | None = None,
    sampled_gain: bool | None = None,
    players: int | str | Sequence[int | str] | None = None,
    rules: RulesLike | None = None,
    tokens: int | None = None,
    max_rounds: int | None = None,
    seed: int | None = None,
    final: bool | None = None,
    time_limit: float | None = None,
    load_limit: float | None = None,
    memory_limit: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Board:
    """Rank entries (specs, policies, or classes of hand-ins), and publish the board in `out`.

    Games already in `out` that still hold are not played again, and a setting that is left out
    keeps the value that it has there. A dictionary gives its entries their names.
    `names` is a CSV file of pseudonyms, and only `False` drops them from a board that has them.
    See docs/contests.md.
    """
    folder = storage.folder_path(out)
    given = {
        "folders": folders,
        "names": _kept_names(folder) if overwrite and names is None else names,
        "games": games,
        "head_to_head": head_to_head,
        "adjust": adjust,
        "rank_by": rank_by,
        "pools": pools,
        "gain": gain,
        "sampled_gain": sampled_gain,
        "players": players,
        "rules": rules,
        "tokens": tokens,
        "max_rounds": max_rounds,
        "final": final,
        "time_limit": time_limit,
        "load_limit": load_limit,
        "memory_limit": memory_limit,
    }
    kept = {} if overwrite else kept_flags(folder)
    terms = settle_terms(given, kept)
    venue, rules = Venue(terms, workers, scheduler), terms.setups[0].rules
    seed = None if seed is None else check_seed(seed)
    agents = [spec for each in entries for spec in listed(each)]
    field = gather(agents, rules, folder, terms.folders)
    if pseudonymous := terms.names is not None:
        labels = given_labels(field.entries, read_names(terms.names, field.entries))
    else:
        labels = own_labels(field.entries)
    typed = sources(agents, field, pseudonymous)
    if typed and terms.folders != "auto":
        typed += ("--folders", terms.folders)

    with open_board(folder, terms, seed, overwrite=overwrite) as (store, seed, drawn):
        announce_changes(terms, kept)
        contest = Contest(field.entries, terms, seed, store, show=progress)
        contest.play(venue)
        versions = extras.versions() | {"environment": "JollyCat-v1"}
        board = Board(
            seed=seed,
            seed_is_secret=drawn and not terms.final,
            final=terms.final,
            rules=asdict(rules),
            players=terms.sizes,
            games=terms.games,
            head_to_head=terms.head_to_head,
            method="adjusted" if terms.adjust else "plain",
            max_rounds=terms.setups[0].max_rounds,
            fair_share=sum(1 / size for size in terms.sizes) / len(terms.sizes),
            rank_by=terms.rank_by,
            pools=terms.pools,
            exact_gains=tuple(setup.players for setup in terms.exact_gains),
            sampled_gains=tuple(setup.players for setup in terms.sampled_gains),
            panel=tuple(packed.name for packed in contest.panel),
            limits=asdict(terms.limits),
            versions=versions | ({"population": str(population.VERSION)} if terms.pools else {}),
            entries=standings(contest, labels),
            pseudonymous=pseudonymous,
            sources=typed,
            passed_over=tuple(field.passed_over),
        )
        publish(folder, board)
    return board


def _kept_names(folder: Path) -> Any:
    """Pseudonyms outlast even `overwrite`, lest a forgotten flag publish the real names."""
    with suppress(UsageError, OSError), warnings.catch_warnings(action="ignore"):
        if flags := kept_flags(folder):
            return flags.get("names")
    results = folder / "results.json"
    if results.is_file() and b'"pseudonymous": true' in results.read_bytes():
        raise UsageError(f"the board in {folder} has pseudonyms: pass --names or --no-names")
    return None
