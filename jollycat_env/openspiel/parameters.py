"""The game's parameters, and a form of them that survives OpenSpiel's game strings."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.openspiel.tree import Tree
from jollycat_env.options import check_options
from jollycat_env.rules import KEYS, PRESETS, Rules, check_players, from_mapping

_DRAWN = -1
DEFAULTS: dict[str, Any] = {
    "players": 4,
    "rules": "jolly_cat",
    # OpenSpiel fills in each parameter that is left out, so as parameters of their own the fields
    # of `Rules` could not fall back on the preset.
    "changes": {},
    "dealer": _DRAWN,
    "max_rounds": 1000,
    "history": False,
}


def tree_of(parameters: Mapping[str, Any]) -> Tree:
    for name in parameters:
        checks.one_of("a parameter", name, DEFAULTS)
    given = DEFAULTS | dict(parameters)
    # OpenSpiel fills in the default, and `parameters_of` writes presets' names, so one is no file.
    preset = PRESETS.get(given["rules"]) if isinstance(given["rules"], str) else None
    rules = _changed(preset or Rules.load(given["rules"]), given["changes"])
    players = check_players(rules, given["players"], "players")
    dealer = checks.whole_number("dealer", given["dealer"], _DRAWN, players - 1)
    options = check_options(players, rules, "win", "raise", given["max_rounds"], given["history"])
    return Tree(options, None if dealer == _DRAWN else dealer)


def _changed(rules: Rules, changes: object) -> Rules:
    if not isinstance(changes, Mapping):
        raise UsageError(f"changes must be a dictionary, not {checks.brief(changes)}")
    values = asdict(rules) | dict(changes)
    values.pop("name", None)  # OpenSpiel reads nested parameters as a game, and names it
    if isinstance(values["copies"], str | int):  # a game string holds no lists
        words = str(values["copies"]).replace(",", " ").split()
        values["copies"] = [int(word) if word.isdecimal() else word for word in words]
    return from_mapping(values)


def parameters_of(tree: Tree) -> dict[str, Any]:
    """The rules become the nearest preset and changes to it, so that they need no file."""
    options = tree.options
    differences = {
        name: {
            key: getattr(options.rules, key)
            for key in KEYS
            if getattr(options.rules, key) != getattr(preset, key)
        }
        for name, preset in PRESETS.items()
    }
    name, changes = min(differences.items(), key=lambda item: len(item[1]))
    if "copies" in changes:
        changes["copies"] = " ".join(map(str, changes["copies"]))
    return {
        "players": options.players,
        "rules": name,
        "dealer": _DRAWN if tree.dealer is None else tree.dealer,
        "max_rounds": options.max_rounds,
        "history": options.history,
    } | ({"changes": changes} if changes else {})
