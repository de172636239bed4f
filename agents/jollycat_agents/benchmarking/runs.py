"""From what a user gives as a method to its runs, each with an agent for each step."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jollycat_agents.policies.loading import files, sb3_zip, specs
from jollycat_agents.policies.loading.specs import AgentLike
from jollycat_agents.training.run_folder import CHECKPOINTS
from jollycat_env import checks
from jollycat_env.errors import UsageError

MAX_CHECKPOINTS = 100_000
# Ours are step_000000001000, and Stable-Baselines3's are rl_model_1000_steps.
_STEPS = re.compile(r"(.*[_-]|)(?:steps?[_-]?(\d{1,18})|(\d{1,18})[_-]?steps)", re.IGNORECASE)


@dataclass(frozen=True)
class Run:
    """A run that is a single agent has it under `None`."""

    name: str
    agents: Mapping[int | None, AgentLike]
    passed_over: tuple[str, ...] = ()


@dataclass(frozen=True)
class Runs:
    """Those of one method. `steps` are the ones that all have, in order."""

    name: str
    runs: tuple[Run, ...]
    steps: tuple[int | None, ...]

    def notes(self) -> Iterator[str]:
        for run in self.runs:
            if extra := [steps for steps in run.agents if steps not in self.steps]:
                listed = ", ".join(f"{steps:,}" for steps in extra[:3]) + ", ..." * (len(extra) > 3)
                yield (
                    f"{self.name}: not every seed has a checkpoint at {listed} steps, "
                    f"so those of {run.name} are in no mean."
                )
            for name in run.passed_over:
                yield f"{self.name}: {name} is not graded, since its name holds no steps."


def read_methods(methods: Mapping[str, Any]) -> list[Runs]:
    found = [_read_method(name, runs) for name, runs in methods.items()]
    count = sum(len(run.agents) for method in found for run in method.runs)
    if not 0 < count <= MAX_CHECKPOINTS:
        raise UsageError(f"a benchmark takes 1 to {MAX_CHECKPOINTS:,} checkpoints, not {count:,}")
    _refuse_shared_runs(found)
    return found


def _refuse_shared_runs(methods: Sequence[Runs]) -> None:
    """As where runs/ppo-* also matches another method's runs/ppo-big-1."""
    owners: dict[str, str] = {}
    for method in methods:
        for run in (run.name for run in method.runs if os.path.exists(run.name)):
            if (other := owners.setdefault(os.path.realpath(run), method.name)) != method.name:
                raise UsageError(
                    f"{run} is a run of both {other} and {method.name}: give it to one of them, "
                    "as with a narrower pattern such as runs/ppo-[0-9]*"
                )


def _read_method(name: object, given: Any) -> Runs:
    if not isinstance(name, str) or not name.strip():
        raise UsageError(
            f"a method's name must be text, not {checks.brief(name)}: "
            'for one run of checkpoints, pass {"name": [{steps: agent, ...}]}'
        )
    matched = [each for run in specs.listed(given) for each in _matches(run)]
    runs = tuple(_read_run(f"{name}, run {k}", run) for k, run in enumerate(matched, 1))
    if not runs:
        raise UsageError(f"method {name} has no runs")
    _refuse_checkpoints_as_seeds(name, matched)
    return Runs(name, runs, _shared_steps(name, runs))


def _refuse_checkpoints_as_seeds(name: str, given: Sequence[Any]) -> None:
    first: dict[tuple[Path, str], tuple[Path, int]] = {}
    for path in (Path(run) for run in given if isinstance(run, str | os.PathLike)):
        if path.is_file() and (named := _STEPS.fullmatch(path.stem)):
            other, steps = first.setdefault((path.parent, named[1]), (path, _steps_of(named)))
            if steps != _steps_of(named):
                raise UsageError(
                    f"{other} and {path.name} are checkpoints of one run, and not two seeds of "
                    f'{name}: give their folder, as in "{name}={path.parent}"'
                )


def _shared_steps(name: str, runs: Sequence[Run]) -> tuple[int | None, ...]:
    """Step 0 alone would put the untrained agents in the place of the method."""
    shared = tuple(steps for steps in runs[0].agents if all(steps in run.agents for run in runs))
    single = [run.name for run in runs if None in run.agents]
    if single and not shared:
        raise UsageError(
            f"{single[0]} has no checkpoints, unlike other runs of {name}: leave it out, "
            "as a pattern that ends in / does for all but folders"
        )
    if not shared or (shared == (0,) and any(len(run.agents) > 1 for run in runs)):
        ends = ", ".join(f"{run.name} ends at {list(run.agents)[-1]:,}" for run in runs[:5])
        raise UsageError(
            f"the runs of {name} have no checkpoints at the same steps after 0 ({ends}), so they "
            "have no mean: save them at the same steps, or in Python give each run as "
            "{steps: agent}"
        )
    return shared


def _steps_of(named: re.Match[str]) -> int:
    return int(named[2] or named[3])


def _matches(run: Any) -> list[Any]:
    """A pattern such as runs/ppo-* stands for all that it matches."""
    path = os.path.expanduser(run) if isinstance(run, str | os.PathLike) else ""
    if not glob.has_magic(path) or os.path.exists(path):
        return [run]
    if not (found := sorted(glob.glob(path))):
        raise UsageError(f"nothing matches {run}")
    return list(map(Path, found))


def _read_run(name: str, run: Any) -> Run:
    if isinstance(run, Mapping):
        if not run:
            raise UsageError(f"{name} has no checkpoints")
        agents = {checks.whole_number(f"the steps of {name}", k, 0, 10**18): run[k] for k in run}
        return Run(name, {steps: agents[steps] for steps in sorted(agents)})
    if not isinstance(run, str | os.PathLike):
        return Run(name, {None: run})
    with specs.naming(run):
        path = specs.parse_spec(run).path
    if path and path.is_dir() and not (path / specs.FOLDER_AGENT).is_file():
        if found := _read_folder(os.fspath(run), path / CHECKPOINTS):
            return found
        if found := _read_folder(os.fspath(run), path):
            return found
        if not specs.is_agent_folder(path):
            raise UsageError(
                f"{run} holds no agent, and no checkpoints named as step_1000{files.SUFFIX} or "
                f"model_1000_steps{sb3_zip.SUFFIX} are"
            )
    return Run(os.fspath(run), {None: run})


def _read_folder(name: str, folder: Path) -> Run | None:
    agents: dict[int, Path] = {}
    others = []
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() not in (files.SUFFIX, sb3_zip.SUFFIX):
            continue
        if not (named := _STEPS.fullmatch(path.stem)):
            others.append(str(path))
        elif (first := agents.setdefault(steps := _steps_of(named), path)) != path:
            raise UsageError(
                f"{first} and {path.name} both have {steps:,} steps: give each run its own folder"
            )
    return Run(name, {k: agents[k] for k in sorted(agents)}, tuple(others)) if agents else None
