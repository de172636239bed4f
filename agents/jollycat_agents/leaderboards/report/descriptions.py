"""The game, the built-in agents and a board's terms, in words for a visitor who knows none."""

from dataclasses import replace

from jollycat_agents.leaderboards.report.columns import MARK
from jollycat_agents.leaderboards.results import Board, Standing
from jollycat_env.rules import PRESETS, Rules

POINTS = "A point is one percentage point: 26% is one point above 25%."
PLAYS_LIKE = (
    "An entry plays like another when the two make almost the same choices. Simple strategies "
    "often do, so that is no proof of copying."
)
COLLUSION = (
    f"{MARK} Open to collusion: in these games entries meet each other or their own copies, so "
    "one program can see several seats or see a deal again, and copies can help each other."
)
RANKING_OPEN = f"This ranking is open to collusion ({MARK}): a dishonest entry could change it."

_GAMES = {"jolly_cat": "Jolly Cat", "cuckoo": "Cuckoo", "le_her": "Le Her"}
_AGENTS = {
    "random": "Keeps or exchanges on the toss of a coin.",
    "keep": "Never exchanges its card.",
    "threshold": "Exchanges any card below {}.",
    "careful": "Exchanges any card below {}, unless a trade has just raised it.",
    "odds": "Counts the cards that it has seen, and plays the odds.",
    "ppo": "A neural network, trained by self-play.",
    "equilibrium": "The solved strategy for four players.",
    "population": "Plays in the style {}, one of a fixed set.",
    "adaptive": "Has memory, and infers each opponent's style from the showdowns.",
}


def preset_of(rules: Rules) -> str | None:
    """The preset that these rules are, apart from the tokens."""
    same = (
        name for name, preset in PRESETS.items() if replace(preset, tokens=rules.tokens) == rules
    )
    return next(same, None)


def game_name(rules: Rules) -> str:
    preset = preset_of(rules)
    if preset is None:
        return f"{'Cuckoo' if rules.jolly_pair == 'off' else 'Jolly Cat'} with house rules"
    if rules.tokens == PRESETS[preset].tokens:
        return _GAMES[preset]
    return f"{_GAMES[preset]} with {rules.tokens} token{'s' * (rules.tokens > 1)}"


def describe_agent(spec: str) -> str:
    word, _, argument = spec.removeprefix("builtin:").partition(":")
    return _AGENTS.get(word, "Comes with the game's software.").format(argument)


def look_alikes(board: Board, entry: Standing) -> list[str]:
    """The built-in agents that play as it does, each with what it does, and then the entries."""
    found = {}
    for spec in entry.plays_like_shipped:
        words = describe_agent(spec).removesuffix(".")
        found[spec] = f"{spec} (built-in: {words[0].lower()}{words[1:]})"
    others = (other for other in board.entries if other.name in entry.plays_like)
    # A built-in agent that is on the board under its own name is named once.
    labels = [o.label for o in others if not (o.label in found and o.built_in)]
    return [*found.values(), *labels]


def describe_sandbox(board: Board) -> str:
    if board.trusted:
        return (
            "Entrants' code did not run in a sandbox. Nothing kept an entry from the organiser's "
            "files, its rivals or the seed, so the results rest on trust."
        )
    words = "Any code that was handed in ran in a sandbox."
    if board.sandbox_lacks:
        lacks = "; ".join(board.sandbox_lacks)
        words += f" An older kernel weakened it, and the organiser was told: “{lacks}”."
    return words
