"""Settings, checked and worked out: all that a run needs to know before it starts."""

import numbers
from dataclasses import dataclass, fields, replace
from typing import Any

from jollycat_agents.evaluation.matches import check_games, table_sizes
from jollycat_agents.policies.specs import Agent, listed, load_agent
from jollycat_agents.settings import Settings
from jollycat_env import checks, layout
from jollycat_env.options import Options

MAX_ROLLOUT_BYTES = 2**30
_WHOLE = {
    "steps": (1, 10**13),
    "seed": (0, 2**32 - 1),
    "tables": (1, checks.MAX_TABLES),
    "rollout_steps": (2, 2**16),
    "batch_size": (2, 2**18),
    "epochs": (1, 1000),
    "threads": (1, checks.MAX_THREADS),
    "eval_every": (1, 10**13),
    "eval_games": (1, 10**8),
}
_REAL = {
    "learning_rate": (1e-9, 1),
    "gamma": (0, 1),
    "gae_lambda": (0, 1),
    "clip_range": (1e-6, 100),
    "ent_coef": (0, 100),
    "vf_coef": (0, 1000),
}


@dataclass(frozen=True)
class Plan:
    settings: Settings  # in one normal form, with the rules read
    sizes: list[int]
    judged_at: Options  # the table of the metrics: the smallest size
    judge: Agent
    steps: int
    every: int

    @property
    def eval_games(self) -> int:
        return check_games(self.settings.eval_games, self.judged_at.players)


def settings_from(values: dict[str, Any]) -> Settings:
    names = [field.name for field in fields(Settings)]
    for name in values:
        if name not in names:
            raise ValueError(
                f"unknown setting {checks.brief(name)}{checks.suggestion(name, names)}"
            )
    return Settings(**values)


def make_plan(settings: Settings) -> Plan:
    checked: dict[str, Any] = {
        name: checks.whole_number(name, getattr(settings, name), *bounds)
        for name, bounds in _WHOLE.items()
    }
    for name, (low, high) in _REAL.items():
        value = getattr(settings, name)
        if not isinstance(value, numbers.Real) or not (value >= low and value <= high):  # type: ignore[operator]
            raise ValueError(f"{name} must be from {low} to {high}, not {checks.brief(value)}")
        checked[name] = float(value)
    checks.one_of("reward", settings.reward, ("win", "tokens"))
    tables = table_sizes(settings.players, settings.rules, settings.tokens, settings.max_rounds)
    first, last, sizes = tables[0], tables[-1], [table.players for table in tables]
    checks.whole_number("tables", settings.tables, len(sizes), checks.MAX_TABLES)
    needed = (
        settings.tables * (settings.rollout_steps + last.players) * layout.size(first.rules) * 4
    )
    if needed > MAX_ROLLOUT_BYTES:
        raise ValueError(
            f"tables x rollout_steps would take {needed / 2**30:,.1f} GB; the most is 1 GB"
        )
    normal = replace(
        settings,
        **checked,
        players=",".join(map(str, sizes)),
        rules=first.rules,
        tokens=None,
        vs=() if settings.vs is None else tuple(listed(settings.vs)),
        critic_hidden=checks.whole_numbers("critic_hidden", settings.critic_hidden, 1, 2048, 8),
        hidden=checks.whole_numbers("hidden", settings.hidden, 1, 2048, 8),
    )
    rollout = normal.tables * normal.rollout_steps
    judge = load_agent(normal.eval_vs, first.rules, first.players)
    steps, every = (-(-count // rollout) * rollout for count in (normal.steps, normal.eval_every))
    return Plan(normal, sizes, first, judge, steps, every)
