"""The choice between paired training and plain PPO."""

from collections.abc import Container, Iterable

from jollycat_agents.policies.agent import Agent, how_it_looks_back, looks_back
from jollycat_agents.training.settings import Settings

_ONLY_PLAIN = ("gamma", "gae_lambda", "clip_range", "vf_coef")


def why_not_paired(
    settings: Settings, opponents: Iterable[Agent], given: Container[str] = ()
) -> str | None:
    """What paired training cannot take, in words that follow "paired training".

    A setting that was `given` counts even at its default, so that a sweep keeps to one method.
    """
    if settings.reward != Settings.reward:
        return f"has no use for --reward {settings.reward}"
    for name in _ONLY_PLAIN:
        if name in given or getattr(settings, name) != getattr(Settings, name):
            return f"has no use for --{name.replace('_', '-')}"
    for agent in filter(looks_back, opponents):
        return f"cannot play against {agent.name}, which {how_it_looks_back(agent)}"
    return None


def ignores_the_limit(max_rounds: int) -> str:
    return f"ignores --max-rounds {max_rounds}, which cuts games short"
