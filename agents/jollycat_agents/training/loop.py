"""The learning loop of a run: measure on the grid, save, and stop cleanly when asked to."""

import inspect
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback
from stable_baselines3.common.logger import Logger

from jollycat_agents.progress import Report, progress_bar
from jollycat_agents.training.config import RunConfig
from jollycat_agents.training.cost import FirstSteps
from jollycat_agents.training.event_log import EventLog
from jollycat_agents.training.learner import Learner
from jollycat_agents.training.metrics import measure
from jollycat_agents.training.ppo import SelfPlayPPO
from jollycat_agents.training.run_folder import TENSORBOARD, Progress, RunFolder
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError


class _StoppedByCallbackError(Exception):
    """Leaves the library's loop between two rollouts, where it has no exit of its own."""


class _Checkpointer(CallbackList):
    """Acts between an update and the next rollout, where the learner's state is whole.

    The user's callbacks run inside it, so that their wish to stop waits for that moment too.
    """

    def __init__(
        self,
        config: RunConfig,
        folder: RunFolder,
        learner: Learner,
        progress: Progress,
        report: Report,
        show: bool,
    ) -> None:
        super().__init__([])
        self.config, self.folder, self.learner, self.report = config, folder, learner, report
        self.progress, self._show, self._first_steps = progress, show, FirstSteps(config, show)
        self.stop_asked = self._callback_said_stop = False
        self._since = time.perf_counter()

    @property
    def _seconds(self) -> float:
        return self.progress.seconds + time.perf_counter() - self._since

    def _on_step(self) -> bool:
        self._first_steps.hear(self.model.num_timesteps, self._seconds)
        if not self._callback_said_stop:
            answers: list[bool | None] = [callback.on_step() for callback in self.callbacks]
            self._callback_said_stop = not all(answer is None or answer for answer in answers)
        return True

    def _on_rollout_start(self) -> None:
        self._record()
        if self._callback_said_stop:
            super()._on_training_end()
            raise _StoppedByCallbackError
        super()._on_rollout_start()

    def _on_training_end(self) -> None:
        self._record()
        super()._on_training_end()

    def _record(self) -> None:
        steps, rows = self.model.num_timesteps, self.progress.metrics
        on_grid = steps % self.config.every == 0 or steps >= self.config.steps
        due = on_grid and not (rows and rows[-1].step == steps)
        if due or self.stop_asked or self._callback_said_stop:
            self._save(measuring=due)
        self.report(steps, str(self.progress.metrics[-1]) if self.progress.metrics else "")
        if self.stop_asked and steps < self.config.steps:
            raise KeyboardInterrupt(
                f"saved {self.folder.path} at step {steps:,}; go on with --resume"
            )

    def _save(self, *, measuring: bool) -> None:
        steps, rows = self.model.num_timesteps, self.progress.metrics
        seconds = self._seconds
        network = self.learner.network()
        by_size = self.progress.by_size
        if measuring:
            last, show = steps >= self.config.steps, self._show and not rows
            found = measure(self.config, network, steps, seconds, last=last, show=show)
            self._first_steps.row_seconds = self._seconds - seconds
            rows, by_size = (*rows, found[0]), found if len(found) > 1 else by_size
        self.progress = Progress(steps, seconds, rows, by_size)
        self.folder.save(self.config, self.learner.state(), network, self.progress)
        if measuring:
            for row in found:
                group = "eval" if row is found[0] else f"eval_{row.players}_players"
                for name, value in vars(row).items():
                    if isinstance(value, float | bool):
                        self.logger.record(f"{group}/{name}", value)
            self.logger.dump(steps)
        self._since = time.perf_counter()


def as_callbacks(given: Any) -> list[BaseCallback]:
    if isinstance(given, list | tuple):
        return [callback for each in given for callback in as_callbacks(each)]
    if given is None or isinstance(given, BaseCallback):
        return [] if given is None else [given]
    with suppress(TypeError, ValueError):
        inspect.signature(given).bind({}, {})
        if not isinstance(given, type):
            return [ConvertCallback(given)]
    raise UsageError(
        "callback must be a Stable-Baselines3 callback, a function of (locals, globals) "
        f"or a list of those, not {brief(given)}"
    )


def learn(
    config: RunConfig,
    folder: RunFolder,
    learner: Learner,
    start: Progress,
    callbacks: list[BaseCallback],
    show: bool,
) -> Progress:
    learner.model.set_logger(Logger(None, [EventLog(folder.path / TENSORBOARD)]))
    with progress_bar("Training", config.steps, "steps", show=show) as report:
        checkpointer = _Checkpointer(config, folder, learner, start, report, show)
        checkpointer.callbacks, learner.model.has_callback = callbacks, bool(callbacks)
        with _deferring_signals(checkpointer), suppress(_StoppedByCallbackError):
            learner.model.learn(
                config.steps - start.steps,
                checkpointer,
                log_interval=None,  # type: ignore[arg-type]
                reset_num_timesteps=False,
            )
    return checkpointer.progress


def learn_unsaved(
    model: SelfPlayPPO, steps: int, show: bool, first_steps: FirstSteps | None = None
) -> None:
    """Learn with no folder and no measurements."""
    with progress_bar("Training", steps, "steps", show=show) as report:

        def on_step(*_: object) -> bool:
            report(model.num_timesteps, "")
            if first_steps:
                first_steps.hear(model.num_timesteps, time.perf_counter())
            return True

        model.learn(steps, on_step, reset_num_timesteps=False)


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _deferring_signals(checkpointer: _Checkpointer) -> Iterator[None]:
    """Let a first Ctrl-C or SIGTERM wait for the end of the update. A second stops at once."""

    def ask_to_stop(number: int, frame: FrameType | None) -> None:
        if checkpointer.stop_asked:
            raise KeyboardInterrupt
        checkpointer.stop_asked = True

    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = [signal.signal(number, ask_to_stop) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
