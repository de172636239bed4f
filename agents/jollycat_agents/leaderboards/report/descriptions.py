"""The game and the built-in agents, in words for a visitor who knows neither."""

from dataclasses import replace

from jollycat_env.rules import PRESETS, Rules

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
