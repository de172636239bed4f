"""The command that plays a board again."""

import json
import shlex
from dataclasses import asdict

from jollycat_agents.leaderboards import defaults
from jollycat_agents.leaderboards.descriptions import preset_of
from jollycat_agents.leaderboards.results import Board
from jollycat_agents.printable import printable
from jollycat_agents.table_flags import usual_max_rounds
from jollycat_env.rules import PRESETS, from_mapping

_RULES_FILE, _OUT = "reproduced-rules.toml", "reproduced"
_USUAL = {
    "time_limit": defaults.TIME_LIMIT,
    "load_limit": defaults.LOAD_LIMIT,
    "memory_limit": defaults.MEMORY_LIMIT,
}


def command_lines(board: Board) -> list[str]:
    """For a POSIX shell, without a secret seed. There are none if an entry cannot be typed."""
    if board.sources is None or any(printable(source) != source for source in board.sources):
        return []
    rules, lines = from_mapping(board.rules), []
    preset = preset_of(rules)
    words = [*board.sources, "--out", _OUT]
    if preset is None:
        settings = [f"{key} = {json.dumps(value)}" for key, value in asdict(rules).items()]
        lines = [f"cat > {_RULES_FILE} <<'END'", *settings, "END"]
        words += ["--rules", _RULES_FILE]
    else:
        words += ["--rules", preset]
        if rules.tokens != PRESETS[preset].tokens:
            words += ["--tokens", str(rules.tokens)]
    return [*lines, shlex.join(["jollycat", "leaderboard", *words, *_flags(board)])]


def _flags(board: Board) -> list[str]:
    words = ["--players", ",".join(map(str, board.players)), "--games", str(board.games)]
    words += ["--head-to-head", str(board.head_to_head), "--rank-by", board.rank_by]
    if board.pools:
        words += ["--pools", *board.pools]
    if board.method == "adjusted":
        words.append("--adjust")
    if board.sampled_gains:
        words.append("--sampled-gain")
    elif not board.exact_gains:
        words.append("--no-gain")
    if board.max_rounds != usual_max_rounds(from_mapping(board.rules), max(board.players)):
        words += ["--max-rounds", str(board.max_rounds)]
    for name, value in board.limits.items():
        if value != _USUAL.get(name):
            words += [f"--{name.replace('_', '-')}", str(value).removesuffix(".0")]
    if not board.seed_is_secret:
        words += ["--seed", str(board.seed)]
    return words + ["--final"] * board.final
