"""The command that plays a board again."""

import json
import shlex
from dataclasses import asdict

from jollycat_agents.leaderboards.report.descriptions import preset_of
from jollycat_agents.leaderboards.results import Board
from jollycat_agents.leaderboards.settings import DEFAULTS, as_flag, as_text
from jollycat_agents.printable import printable
from jollycat_agents.table_flags import usual_max_rounds
from jollycat_env.rules import PRESETS, Rules, from_mapping

_RULES_FILE, _OUT = "reproduced-rules.toml", "reproduced"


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
    elif rules != Rules.load(DEFAULTS["rules"]):
        words += ["--rules", preset]
        if rules.tokens != PRESETS[preset].tokens:
            words += ["--tokens", str(rules.tokens)]
    if board.max_rounds != usual_max_rounds(rules, max(board.players)):
        words += ["--max-rounds", str(board.max_rounds)]
    pools = [pool for pool in board.pools if pool != board.rank_by]  # that one goes without saying
    for name, value in (board.flags | {"pools": pools}).items():
        if value != DEFAULTS[name]:
            words += _words(name, value)
    if not board.seed_is_secret:
        words += ["--seed", str(board.seed)]
    return [*lines, shlex.join(["jollycat", "leaderboard", *words])]


def _words(name: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [as_flag(name if value else f"no_{name}")]
    if isinstance(value, list) and name != "players":  # which is one word, such as 4,6
        return [as_flag(name), *value]
    return [as_flag(name), as_text(value)]
