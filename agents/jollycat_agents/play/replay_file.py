"""Replays as JSON files. docs/formats.md describes the format."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jollycat_agents import storage
from jollycat_agents.arena.recorder import Replay, Result, Round
from jollycat_agents.play.replay import MAX_NAME, MAX_ROUNDS, play_back
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.options import check_options
from jollycat_env.rules import from_mapping

FORMAT, VERSION = "jollycat-replay", 1
MAX_BYTES = 16 * 2**20


def write_replay(path: Path, replay: Replay) -> None:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "rules": asdict(replay.options.rules),
        "max_rounds": replay.options.max_rounds,
        "names": [name[-MAX_NAME:] for name in replay.names],
        "dealer": replay.dealer,
        "result": asdict(replay.result),
    }
    head = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in content.items())
    rounds = ",\n".join(f"    {json.dumps(asdict(each))}" for each in replay.rounds)
    storage.write_atomically(path, f'{{\n{head}  "rounds": [\n{rounds}\n  ]\n}}\n')


def read_replay(path: storage.PathLike) -> Replay:
    """A replay that has been played through once, and so is known to hold."""
    try:
        text = checks.read_text(Path(os.path.expanduser(path)), MAX_BYTES)
        replay = _parse(storage.parse_json(text))
        for _ in play_back(replay):
            pass
    except UsageError as error:
        raise UsageError(f"replay {os.fspath(path)[:300]}: {error}") from None
    return replay


def _parse(content: dict[str, Any]) -> Replay:
    storage.check_format(content, FORMAT, VERSION)
    keys = ("rules", "max_rounds", "names", "dealer", "rounds", "result")
    rules, max_rounds, names, dealer, rounds, result = _fields("it", content, *keys)
    rules = from_mapping(rules)
    names = _items("names", names, rules.min_players, rules.max_players)
    if not all(isinstance(name, str) and 0 < len(name) <= MAX_NAME for name in names):
        raise UsageError(f"each name must be text of 1 to {MAX_NAME} characters")
    rounds = _items("rounds", rounds, 1, MAX_ROUNDS)
    return Replay(
        options=check_options(len(names), rules, "win", "raise", max_rounds),
        names=tuple(names),
        dealer=checks.whole_number("dealer", dealer, 0, len(names) - 1),
        rounds=tuple(_round(n, each, len(rules.copies)) for n, each in enumerate(rounds, 1)),
        result=_result(result, len(names)),
    )


def _round(number: int, content: Any, ranks: int) -> Round:
    name = f"round {number}"
    deck, moves = _fields(name, content, "deck", "moves")
    moves = _items(f"the moves of {name}", moves, 0, checks.MAX_PLAYERS)
    return Round(
        checks.whole_numbers(f"the deck of {name}", deck, 0, ranks - 1, checks.MAX_PLAYERS + 1),
        tuple(checks.one_of(f"a move of {name}", move, layout.MOVES) for move in moves),
    )


def _result(content: Any, players: int) -> Result:
    outcome, winner, tokens = _fields("its result", content, "outcome", "winner", "tokens")
    return Result(
        checks.one_of("outcome", outcome, ("won", "truncated", "unfinished")),
        None if winner is None else checks.whole_number("winner", winner, 0, players - 1),
        checks.whole_numbers("tokens", tokens, 0, checks.MAX_TOKENS, players),
    )


def _fields(name: str, content: Any, *keys: str) -> list[Any]:
    if not isinstance(content, dict):
        raise UsageError(f"{name} must be a JSON object, not {checks.brief(content)}")
    if missing := [key for key in keys if key not in content]:
        raise UsageError(f"{name} has no {', '.join(missing)}")
    return [content[key] for key in keys]


def _items(name: str, content: Any, least: int, most: int) -> list[Any]:
    if not isinstance(content, list):
        raise UsageError(f"{name} must be a list, not {checks.brief(content)}")
    if not least <= len(content) <= most:
        raise UsageError(f"{name} must have {least} to {most:,} items, not {len(content):,}")
    return content
