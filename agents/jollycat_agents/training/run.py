"""`train`: start a run in a folder, or go on with the one that is there."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from jollycat_agents import extras, storage
from jollycat_agents.citable import Citable, origin
from jollycat_agents.display import Displayed, Part
from jollycat_agents.migrations.runs import upgraded_keywords
from jollycat_agents.policies.loading.files import Tensors
from jollycat_agents.policies.loading.specs import RUN_POLICY
from jollycat_agents.printable import printable
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.training.config import RunConfig, make_config, settings_from
from jollycat_agents.training.cost import announce_steps
from jollycat_agents.training.curve import draw_curve
from jollycat_agents.training.fingerprints import fingerprints_of, refuse_replaced
from jollycat_agents.training.method import ignores_the_limit
from jollycat_agents.training.metrics import Metrics, measure
from jollycat_agents.training.run_folder import (
    LIBRARIES,
    RESUME,
    SETTINGS,
    Progress,
    RunFolder,
)
from jollycat_agents.training.start import check_widths, defaults_from, load_start
from jollycat_agents.training.stored_settings import as_keywords, stored_form
from jollycat_agents.training.text import of_training
from jollycat_agents.watching import shows_progress
from jollycat_env.errors import UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What a resumed run may change: nothing that its saved state or its metrics depend on.
_CHANGEABLE = ("steps", "threads", "device")


@dataclass(frozen=True)
class Training(Citable, Displayed):
    """A run as it ended, with the metrics of its last policy.

    Attributes:
        policy: The path of the policy file.
        seconds: The time spent learning.
        win_rate: At the smallest table size, as are the figures down to `gain_too_low`.
        method: That of the win rate: `exact`, `adjusted` or `plain`.
        gain_method: `exact` or `sampled`. Like the gain's other fields, `None` without a gain.
        gain_too_low: Whether the gain is only a lower bound, as a weak policy's sampled gain is.
        by_size: A row of metrics for each table size that was measured, from the smallest.
        paired: Whether it was paired training, and not plain PPO.
        metrics: The rows of `metrics.csv`, which follow the smallest size along the run.
    """

    out: str
    policy: str
    steps: int
    seconds: float
    opponent: str
    win_rate: float
    ci95: tuple[float, float]
    gain: float | None
    method: str = "plain"
    gain_method: str | None = None
    gain_ci95: tuple[float, float] | None = None
    gain_too_low: bool | None = None
    by_size: tuple[Metrics, ...] = ()
    paired: bool = True
    metrics: tuple[Metrics, ...] = field(default=(), repr=False)

    def parts(self) -> Iterator[Part]:
        return of_training(self)

    def records(self) -> list[dict[str, Any]]:
        """The metrics along the run, and at its end those of each table size."""
        return [dict(vars(row)) for row in (*self._earlier, *self.by_size)]

    def plot(self) -> "Figure":
        """The run's `curve.png`."""
        sizes = self.by_size if len(self.by_size) > 1 else ()
        return draw_curve([*self._earlier, self.by_size[0]], sizes, self.opponent)

    @property
    def _earlier(self) -> list[Metrics]:
        return [row for row in self.metrics if row.step < self.steps]


@shows_progress
@one_blas_thread()
def train(
    out: storage.PathLike,
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool | None = None,
    callback: Any = None,
    **settings: Any,
) -> Training:
    """Train a policy into the folder `out`. docs/training.md lists the settings.

    Ctrl-C saves the run before `KeyboardInterrupt` is raised. With `resume`, the run in `out` goes
    on under its own settings; with `overwrite`, it is replaced. `callback` is a Stable-Baselines3
    callback, a function of `(locals, globals)`, or a list of those. If one returns `False`, the run
    is saved at the end of that rollout, and can be resumed.
    """
    folder = RunFolder(storage.folder_path(out))
    _check_folder(folder, resume, overwrite)
    stored = folder.read_settings() if resume else None
    config = _resumed_config(folder, stored.settings, settings) if stored else _new_config(settings)
    start = None  # read before the folder, which may hold it, is cleared; not needed once saved
    if config.settings.init is not None and not (resume and (folder.path / RESUME).exists()):
        start = load_start(config)
        if not resume:
            untold = {name: x for name, x in defaults_from(start).items() if name not in settings}
            config = _new_config(settings | untold)
        check_widths(start, config)
    extras.require("train", "Training")
    if progress and not resume:  # before torch loads; a resumed run must first read its step
        announce_steps(config)
    from jollycat_agents.training.learner import Learner
    from jollycat_agents.training.loop import as_callbacks, learn, torch_threads

    callbacks = as_callbacks(callback)
    with torch_threads(config.settings.threads):
        learner = Learner(config)
        if start:
            learner.start_from(start)
        fingerprints = fingerprints_of(config)
        if stored and stored.fingerprints is not None:
            with folder.reading(SETTINGS):
                refuse_replaced(config, stored.fingerprints, fingerprints)
        with storage.sole_writer(folder.path):
            _check_folder(folder, resume, overwrite)  # another run may have come and gone
            if resume and folder.read_settings() != stored:
                raise UsageError(f"another run has just changed {folder.path / SETTINGS}")
            if overwrite:
                folder.clear()
            done = Progress(0, 0.0, ())
            if resume and (saved := folder.read_progress()):
                state, done = saved
                with folder.reading(RESUME):
                    _check_within(learner.state(), state)
                    learner.restore(state, done.steps)
                    _check_within(state, learner.state())
            if done.steps < config.steps:
                folder.write_settings(config.settings, fingerprints)
                _explain(config)
                if progress and resume:
                    announce_steps(config, done.steps)
                done = learn(config, folder, learner, done, callbacks, bool(progress))
            else:
                folder.publish(config, learner.network(), done)
    rows = done.latest_by_size or done.metrics[-1:]
    if done.steps < config.steps or rows[0].step != done.steps:  # it was stopped
        rows = measure(config, learner.network(), done.steps, done.seconds, last=True)
    last = rows[0]
    return Training(
        out=str(folder.path),
        policy=str(folder.path / RUN_POLICY),
        steps=done.steps,
        seconds=done.seconds,
        opponent=config.eval_opponent.name,
        win_rate=last.win_rate,
        ci95=last.ci95,
        gain=last.gain,
        method=last.method,
        gain_method=last.gain_method,
        gain_ci95=last.gain_ci95,
        gain_too_low=last.gain_too_low,
        by_size=rows,
        paired=bool(config.settings.paired),
        metrics=done.metrics,
        **origin(config.eval_setup.rules, *LIBRARIES),
    )


def _explain(config: RunConfig) -> None:
    if config.why_plain:
        note = f"Training by plain PPO, since paired training {config.why_plain}."
        print(printable(note), file=sys.stderr)
    if config.cut_short and config.settings.exact_gain:
        print("No gain is measured, since a gain holds only for whole games.", file=sys.stderr)


def _check_folder(folder: RunFolder, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise UsageError("choose one of --resume and --overwrite")
    if resume and not folder.holds_run():
        raise UsageError(f"{folder.path} holds no run to resume")
    if not resume and not overwrite and folder.holds_anything():
        if folder.holds_run():
            raise UsageError(
                f"{folder.path} already holds a run: pass --resume to go on with it, "
                "--overwrite to replace it, or choose another --out"
            )
        raise UsageError(f"{folder.path} is not empty: choose another --out, or pass --overwrite")


def _check_within(some: Tensors, others: Tensors) -> None:
    """The checksum covers neither the tensors' types nor the settings that they were made under."""
    for name, tensor in some.items():
        other = others.get(name)
        # The optimiser takes its step counts back in whatever type they come.
        miscounted = name.endswith(".step") and tensor.dtype != "int64"
        if (
            other is None
            or miscounted
            or (other.dtype, other.shape) != (tensor.dtype, tensor.shape)
        ):
            raise UsageError(f"its tensor {name} does not fit the run's {SETTINGS}")


def _new_config(given: dict[str, Any]) -> RunConfig:
    config = make_config(settings_from(given), given)
    if config.settings.paired and config.cut_short:
        reason = ignores_the_limit(config.eval_setup.max_rounds)
        raise UsageError(f"paired training {reason}: leave out --paired")
    return config


def _resumed_config(folder: RunFolder, stored: dict[str, Any], given: dict[str, Any]) -> RunConfig:
    with folder.reading(SETTINGS):
        keywords = as_keywords(stored)
        before = stored_form(settings_from(keywords))
    # `None` asks for a default, and those of a run are what it has.
    given = {name: x for name, x in given.items() if x is not None or name not in stored}
    given = upgraded_keywords(stored, given)
    try:
        config = make_config(settings_from(keywords | given))
    except UsageError as error:
        raise UsageError(f"cannot go on from {folder.path / SETTINGS}: {error}") from None
    now = stored_form(config.settings)
    for name in now:
        if name not in _CHANGEABLE and now[name] != before[name]:
            raise UsageError(
                f"the run in {folder.path} has {name} = {before[name]}, and cannot go on with "
                f"{now[name]}; only {', '.join(_CHANGEABLE)} may change"
            )
    return config
