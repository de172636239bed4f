"""The opponents of an earlier release's environment, of which some may not be loaded yet."""

from typing import Any

from jollycat_agents.arena.opposition import Opposition
from jollycat_agents.arena.pool import Pool
from jollycat_agents.migrations.pickles.policies import as_released
from jollycat_agents.policies.interface import is_policy
from jollycat_agents.policies.loading.specs import name_of
from jollycat_env.rules import Rules


def upgrade_pool(opposition: Opposition, rules: Rules) -> None:
    """A pool loads a member when it first draws it. Other opponents were loaded at once."""
    if isinstance(opposition._opponents, Pool):
        as_they_played(opposition._opponents, rules)


def as_they_played(opponents: Any, rules: Rules) -> Any:
    """Bare modules and classes get the words for how they were played, and keep their names."""
    if isinstance(opponents, list | tuple):
        return [as_they_played(each, rules) for each in opponents]
    if isinstance(opponents, Pool):
        for name, member in opponents._specs.items():
            opponents._specs[name] = _upgraded(member, rules)
        return opponents
    today = _upgraded(opponents, rules)
    if today is not opponents:
        today.__name__ = name_of(opponents)
    return today


def _upgraded(agent: Any, rules: Rules) -> Any:
    return as_released(agent, rules) if callable(agent) or is_policy(agent) else agent
