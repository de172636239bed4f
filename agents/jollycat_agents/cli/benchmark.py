"""`jollycat benchmark`."""

import glob
import os
from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.benchmarking.settings import BenchmarkSettings
from jollycat_agents.cli import flags, output
from jollycat_agents.display import Displayed, write

_USUAL = BenchmarkSettings()


def benchmark(
    *subjects: Annotated[str, Parameter(required=True)],
    settings: flags.Flat[BenchmarkSettings] = _USUAL,
    json: flags.Json = False,
) -> None:
    """Give an agent's three scores, or compare learning methods over their seeds.

    Args:
        subjects: One agent, or methods such as "ppo=runs/ppo-*", with a run for each seed.
    """
    keywords, failed = flags.keywords(settings), 0
    with output.results_only():
        if len(subjects) == 1 and ("=" not in subjects[0] or os.path.exists(subjects[0])):
            result: Displayed = jollycat_agents.benchmark(subjects[0], **keywords)
        else:
            result = found = jollycat_agents.benchmark(_methods(subjects), **keywords)
            failed = sum(bool(c.failure) for m in found.methods.values() for c in m.checkpoints)
    if json:
        output.print_json(result)
    else:
        write(result.parts())
        if settings.out is not None:
            output.say(f"The figure, the tables and the JSON are in {settings.out}.")
    if failed:
        raise jollycat_agents.UsageError(f"{failed} of the checkpoints failed")


def _methods(subjects: Sequence[str]) -> dict[str, list[str]]:
    """A name that is given again gets more runs."""
    methods: dict[str, list[str]] = {}
    for subject in subjects:
        name, equals, runs = subject.partition("=")
        if not equals or glob.glob(subject) or os.path.exists(subject):  # as runs/agent=ppo
            raise jollycat_agents.UsageError(
                f'{subject} has no name: write each method as "NAME=RUNS", such as "ppo=runs/ppo-*"'
            )
        methods.setdefault(name.strip(), []).append(runs.strip())
    return methods
