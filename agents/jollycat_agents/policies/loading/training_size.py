"""The table at which a trained network is judged, if the request names no size."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from jollycat_agents.policies.interface import check_fit
from jollycat_agents.policies.loading import files, specs
from jollycat_agents.policies.network import Network
from jollycat_agents.table_flags import table_options
from jollycat_env.errors import UsageError
from jollycat_env.options import Options
from jollycat_env.rules import Rules, RulesLike


def judged_table(
    agents: Iterable[Any],
    players: int | None,
    rules: RulesLike,
    tokens: int | None,
    max_rounds: int | None = None,
) -> Options:
    """As `table_options`, but by default at the smallest size at which all runs were trained."""
    asked = table_options(players, rules, tokens, max_rounds)
    rules = asked.rules
    trained = [(a, sizes) for a in agents if players is None and (sizes := _trained_at(a, rules))]
    if not trained:
        return asked
    allowed = set(range(rules.min_players, rules.max_players + 1))
    if shared := allowed.intersection(*(sizes for _, sizes in trained)):
        return table_options(min(shared), rules, None, max_rounds)
    each = (f"{specs.name_of(one)} at {', '.join(map(str, sizes))}" for one, sizes in trained)
    raise UsageError(
        f"these rules seat {rules.min_players} to {rules.max_players}, and at no such size was "
        f"every run trained ({'; '.join(each)}): choose with --players, or give their --rules"
    )


def _trained_at(agent: object, rules: Rules) -> tuple[int, ...]:
    with suppress(UsageError, OSError):  # loading the agent reports these
        if isinstance(agent, str | os.PathLike) and (path := specs.parse_spec(agent).path):
            if path.is_dir() and not (path / specs.FOLDER_AGENT).is_file():
                path /= specs.RUN_POLICY
            if path.suffix.lower() == files.SUFFIX:
                agent = files.read_policy(path)
        if isinstance(agent, Network):
            check_fit(agent, rules)
            return agent.trained_at
    return ()
