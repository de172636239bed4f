"""What may be published of a board. Every published file is made from this alone."""

from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

from jollycat_agents.leaderboards.results import Board, Standing

_NO_SEED = -1  # no command takes it


def public_board(board: Board) -> Board:
    """The board with labels for names, and without what only the organiser may know."""
    labels = {entry.name: entry.label for entry in board.entries}
    entries = [_public_entry(entry, labels, board.pseudonymous) for entry in board.entries]
    return replace(
        board,
        seed=_NO_SEED if board.seed_is_secret else board.seed,
        entries=_by_label_within_rank(entries) if board.pseudonymous else tuple(entries),
        passed_over=(),
    )


def public_fields(public: Board) -> dict[str, Any]:
    """A public board as JSON has it: the fields of `results.json`, where a secret seed is null."""
    return asdict(public) | {"seed": None if public.seed_is_secret else public.seed}


def _public_entry(entry: Standing, labels: dict[str, str], pseudonymous: bool) -> Standing:
    # Whatever is in the order of the names is sorted anew, since a class list would undo it.
    duels = entry.head_to_head
    nameless = pseudonymous and not entry.built_in  # a hash would lead back to the file
    return replace(
        entry,
        name=entry.label,
        reason=entry.public_reason,
        hash=None if nameless else entry.hash,
        sha256={} if nameless else entry.sha256,
        head_to_head=duels and {labels[n]: duels[n] for n in sorted(duels, key=labels.__getitem__)},
        plays_like=tuple(sorted(labels[name] for name in entry.plays_like)),
    )


def _by_label_within_rank(entries: list[Standing]) -> tuple[Standing, ...]:
    """A lead stays in its place: of those who share a rank, the last is ahead of the next rank."""
    ranks = groupby(entries, lambda entry: entry.rank)
    ordered = [each for _, equal in ranks for each in sorted(equal, key=lambda entry: entry.label)]
    return tuple(replace(new, lead=old.lead) for new, old in zip(ordered, entries, strict=True))
