"""`train`: start a run in a folder, or go on with the one that is there."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jollycat_agents import extras, storage
from jollycat_agents.policies.specs import RUN_POLICY
from jollycat_agents.training.folder import RESUME, Progress, RunFolder, stored_form
from jollycat_agents.training.plan import Plan, make_plan, settings_from

# What a resumed run may change: nothing that its saved state or its metrics depend on.
_CHANGEABLE = ("steps", "threads", "device")


@dataclass(frozen=True)
class Training:
    """A finished run, with its last row of metrics.

    Attributes:
        policy: The path of the policy file.
        seconds: The time spent learning.
        gain: The exact gain, where it was computed.
    """

    out: str
    policy: str
    steps: int
    seconds: float
    opponent: str
    win_rate: float
    ci95: tuple[float, float]
    gain: float | None


def train(
    out: storage.PathLike,
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Training:
    """Train a policy into the folder `out`. docs/training.md lists the settings.

    Ctrl-C saves the run before `KeyboardInterrupt` is raised. With `resume`, the run in `out` goes
    on under its own settings; with `overwrite`, it is replaced.
    """
    folder = RunFolder(Path(out).expanduser())
    _check_folder(folder, resume, overwrite)
    plan = _resumed_plan(folder, settings) if resume else make_plan(settings_from(settings))
    extras.require("train", "Training")
    from jollycat_agents.training.loop import learn, torch_threads
    from jollycat_agents.training.model import Learner

    with torch_threads(plan.settings.threads):
        learner = Learner(plan)
        with storage.sole_writer(folder.path):
            _check_folder(folder, resume, overwrite)  # another run may have come and gone
            if overwrite:
                folder.clear()
            done = Progress(0, 0.0, ())
            if resume and (saved := folder.read_progress()):
                state, done = saved
                with folder.reading(RESUME):
                    learner.restore(state, done.steps)
            if done.steps < plan.steps:
                folder.write_settings(plan.settings)
                done = learn(plan, folder, learner, done, progress)
            else:
                folder.publish(plan, learner.network(), done)
    last = done.metrics[-1]
    return Training(
        out=str(folder.path),
        policy=str(folder.path / RUN_POLICY),
        steps=done.steps,
        seconds=done.seconds,
        opponent=plan.judge.name,
        win_rate=last.win_rate,
        ci95=(last.ci95_low, last.ci95_high),
        gain=last.gain,
    )


def _check_folder(folder: RunFolder, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise ValueError("choose one of --resume and --overwrite")
    if resume and not folder.holds_run():
        raise ValueError(f"{folder.path} holds no run to resume")
    if not resume and not overwrite and folder.holds_anything():
        if folder.holds_run():
            raise ValueError(
                f"{folder.path} already holds a run: pass --resume to go on with it, "
                "--overwrite to replace it, or choose another --out"
            )
        raise ValueError(f"{folder.path} is not empty: choose another --out, or pass --overwrite")


def _resumed_plan(folder: RunFolder, given: dict[str, Any]) -> Plan:
    stored = folder.read_settings()
    plan = make_plan(settings_from(stored | given))
    now, before = stored_form(plan.settings), stored_form(settings_from(stored))
    for name in now:
        if name not in _CHANGEABLE and now[name] != before[name]:
            raise ValueError(
                f"the run in {folder.path} has {name} = {before[name]}, and cannot go on with "
                f"{now[name]}; only {', '.join(_CHANGEABLE)} may change"
            )
    return plan
