"""Boards with invented figures, to show without playing a game."""

import datetime
from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from typing import Any

from jollycat_agents.leaderboards.results import Board, Lead, Rate, Standing
from jollycat_env.rules import Rules

DATE = datetime.date(2024, 6, 7)
PANEL = ("random", "keep", "threshold:4", "careful:4", "odds")
NAMES = ("whiskers", "agent 10", "agent 9", "careful:4", "tabby.py", "random")
POOLS = ("population", "population:test")
HUNDRED = tuple(f"submission_team_{number}" for number in range(100))
HOSTILE = (
    "<script>document.title = 'taken'</script>",
    '"><img src=x onerror=alert(1)>',
    "' autofocus onfocus='alert(1)",
    "=1+1",
    "{{ 7 * 7 }} &amp; a|b [link](x) **bold**",
    "line\nbreak\x00\x1b[31m\u202eright to left",
    "lone \udc80 surrogate",
    "W" * 300,
)


def rate(win_rate: float, error: float = 0.004) -> Rate:
    return Rate(win_rate, (win_rate - error, win_rate + error), 6000)


def board(names: Sequence[str] = NAMES, failed: Sequence[str] = (), **changes: Any) -> Board:
    """Scores fall from 30% to 9% in the order of `names`. The first two cannot be told apart.

    So do the win rates at the mixed tables, from 29%.
    """
    rates = {
        name: 0.3 - 0.21 * (place / max(len(names) - 1, 1)) ** 3 for place, name in enumerate(names)
    }
    rank_by = changes.get("rank_by", "population")
    entries = [_scored(_standing(name, rates), rank_by) for name in names]
    entries += [Standing(name=name, hash=None, status="error", reason=name) for name in failed]
    settings: dict[str, Any] = {
        "seed": 20_240_607,
        "rules": asdict(Rules()),
        "players": (4,),
        "games": 6000,
        "method": "adjusted",
        "head_to_head": 300,
        "max_rounds": 1000,
        "fair_share": 0.25,
        "rank_by": rank_by,
        "pools": POOLS[:1],
        "exact_gains": (4,),
        "sources": ("class",),
        "panel": PANEL,
        "limits": {"time_limit": 10, "load_limit": 25, "memory_limit": 2048},
        "versions": {"jollycat": "1.0", "environment": "JollyCat-v1"},
    }
    return Board(**settings | changes, entries=tuple(entries))


def changed(board: Board, place: int, **changes: Any) -> Board:
    """The board, with other values for one entry."""
    entries = list(board.entries)
    entries[place] = replace(entries[place], **changes)
    return replace(board, entries=tuple(entries))


def _scored(entry: Standing, rank_by: str) -> Standing:
    if rank_by == "gain":
        return replace(entry, score=entry.gain)
    score = {"field": entry, "panel": entry.panel, **entry.by_pool}[rank_by]
    by_size = {"4": rate(score.win_rate + 0.02), "6": rate(score.win_rate - 0.02)}
    by_size = entry.by_players if rank_by == "field" else by_size
    return replace(entry, score=score.win_rate, score_ci95=score.ci95, score_by_players=by_size)


def _standing(name: str, rates: dict[str, float]) -> Standing:
    own, rank = rates[name], list(rates).index(name) + 1
    others = {other: theirs for other, theirs in rates.items() if other != name}
    lead = own - list(rates.values())[rank] if rank < len(rates) else None
    return Standing(
        name=name,
        built_in=name if name in PANEL else None,
        hash=sha256(ascii(name).encode()).hexdigest(),
        sha256={} if name in PANEL else {"agent.py": sha256(bytes(rank)).hexdigest()},
        status="ok",
        rank=rank,
        rank_ci95=(1, min(2, len(rates))) if rank <= 2 else (rank, rank),
        lead=None if lead is None else Lead(lead, (lead - 0.002, lead + 0.002)),
        **vars(rate(own - 0.01)),
        plain_win_rate=own + 0.001,
        plain_ci95=rate(own + 0.001, 0.01).ci95,
        by_players={"4": rate(own + 0.03), "6": rate(own - 0.03)},
        panel=rate(own + 0.05),
        by_panel={member: rate(own + 0.09 - 0.02 * k, 0.012) for k, member in enumerate(PANEL)},
        by_pool=dict(zip(POOLS, (rate(own), rate(0.2 + 8 * rank % 11 / 100)), strict=True)),
        head_to_head={other: rate(0.25 + own - theirs, 0.012) for other, theirs in others.items()},
        gain=None if rank == 3 else 0.3 - own,
        looks_back=rank == 3,
        plays_like=tuple(others)[:1] if rank <= 2 else (),
        plays_like_shipped=("odds",) if rank == 4 else (),
        chart=tuple(
            tuple(min(max((rank % 5 + 6 - position) / 2 - card / 2, 0), 1) for card in range(11))
            for position in range(4)
        ),
    )
