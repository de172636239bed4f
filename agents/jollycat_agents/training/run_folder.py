"""A run's folder. `resume.safetensors` is its one record of progress; the rest follows from it."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from jollycat_agents import extras, storage
from jollycat_agents.arena.pool import Pool
from jollycat_agents.migrations import runs as migrations
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.loading.specs import RUN_POLICY
from jollycat_agents.policies.network import Network
from jollycat_agents.table_flags import table_sizes
from jollycat_agents.training.config import RunConfig, limit_matters, settings_from
from jollycat_agents.training.curve import as_curve
from jollycat_agents.training.fingerprints import Fingerprint, fingerprints_of
from jollycat_agents.training.metrics import Metrics, as_csv
from jollycat_agents.training.settings import Settings
from jollycat_agents.training.stored_settings import as_keywords, stored_form
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

FORMAT, VERSION = "jollycat-run", 3
SETTINGS, RESUME, METRICS, CURVE = "settings.json", "resume.safetensors", "metrics.csv", "curve.png"
BY_SIZE, CHECKPOINTS, TENSORBOARD = "metrics_by_size.csv", "checkpoints", "tensorboard"
LIBRARIES = ("torch", "stable-baselines3", "sb3-contrib")  # whose versions a run records


@dataclass(frozen=True)
class StoredRun:
    """What `settings.json` holds. An earlier release recorded no fingerprints."""

    settings: dict[str, Any]
    fingerprints: list[Fingerprint] | None


@dataclass(frozen=True)
class Progress:
    steps: int
    seconds: float
    metrics: tuple[Metrics, ...]
    by_size: tuple[Metrics, ...] = ()  # from the last time that the run reached its end

    @property
    def latest_by_size(self) -> tuple[Metrics, ...]:
        """`by_size`, unless the run has gone on since."""
        return tuple(row for row in self.by_size if row.step == self.steps)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def holds_run(self) -> bool:
        return (self.path / SETTINGS).exists()

    def holds_anything(self) -> bool:
        return self.path.is_dir() and not all(map(storage.is_leftover, self.path.iterdir()))

    def clear(self) -> None:
        """Remove what a run writes, and nothing else.

        The settings go first, so that what a kill leaves behind is not taken for a run.
        """
        for name in (SETTINGS, RESUME, RUN_POLICY, METRICS, BY_SIZE, CURVE):
            (self.path / name).unlink(missing_ok=True)
        for name, ours in ((CHECKPOINTS, f"step_*{files.SUFFIX}"), (TENSORBOARD, "events.out.*")):
            for path in (self.path / name).glob(ours):
                path.unlink()

    def write_settings(self, settings: Settings, fingerprints: list[Fingerprint]) -> None:
        versions = extras.versions(*LIBRARIES)
        run = asdict(StoredRun(stored_form(settings), fingerprints))
        content = {"format": FORMAT, "version": VERSION, **run, "versions": versions}
        storage.write_json(self.path / SETTINGS, content)

    def read_settings(self) -> StoredRun:
        with self.reading(SETTINGS) as path:
            content = storage.parse_json(checks.read_text(path, 2**20))
            if storage.check_format(content, FORMAT, VERSION) < VERSION:
                content = migrations.upgraded_settings(content)
            stored, recorded = content["settings"], content["fingerprints"]
            # A default in the place of a lost value would go on with another run than this one.
            if lost := [field.name for field in fields(Settings) if field.name not in stored]:
                raise UsageError(f"it lacks {', '.join(lost)}")
            settings_from(as_keywords(stored))
            return StoredRun(stored, recorded and [Fingerprint(**each) for each in recorded])

    def save(
        self, config: RunConfig, state: files.Tensors, network: Network, progress: Progress
    ) -> None:
        # The checkpoint goes first: whatever `resume.safetensors` records has then been written.
        checkpoint = self.path / CHECKPOINTS / f"step_{progress.steps:012}{files.SUFFIX}"
        _write_network(checkpoint, config, network, progress)
        header = {"format": FORMAT, "version": VERSION, "progress": asdict(progress)}
        files.write_tensors(self.path / RESUME, state, header | {"digest": _digest(state, header)})
        if isinstance(config.settings.vs, Pool):  # a callback may have changed it
            self.write_settings(config.settings, fingerprints_of(config))
        self.publish(config, network, progress)

    def publish(self, config: RunConfig, network: Network, progress: Progress) -> None:
        _write_network(self.path / RUN_POLICY, config, network, progress)
        storage.write_atomically(self.path / METRICS, as_csv(progress.metrics))
        if progress.by_size:
            storage.write_atomically(self.path / BY_SIZE, as_csv(progress.by_size))
        if progress.steps:  # one point makes no curve
            curve = as_curve(progress.metrics, progress.latest_by_size, config.eval_opponent.name)
            storage.write_atomically(self.path / CURVE, curve)

    def read_progress(self) -> tuple[files.Tensors, Progress] | None:
        if not os.path.lexists(self.path / RESUME):
            if (self.path / RUN_POLICY).exists():
                raise UsageError(f"{self.path} has a policy but no {RESUME}, so it cannot go on")
            return None
        with self.reading(RESUME) as path:
            state, header = files.read_tensors(path)
            version = storage.check_format(header, FORMAT, VERSION)
            if header.pop("digest", None) != _digest(state, header):
                raise UsageError("it is damaged: its checksum is wrong")
            stored = header["progress"]
            if version < VERSION:
                setups = self._setups()
                cut_short = limit_matters(setups[-1])
                stored = migrations.upgraded_progress(stored, setups[0].players, cut_short)
            rows = (tuple(Metrics(**row) for row in stored[key]) for key in ("metrics", "by_size"))
            return state, Progress(stored["steps"], stored["seconds"], *rows)

    def _setups(self) -> list[Options]:
        settings = as_keywords(self.read_settings().settings)
        return table_sizes(*(settings[x] for x in ("players", "rules", "tokens", "max_rounds")))

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.path / name
        except UsageError as error:
            raise UsageError(f"{self.path / name}: {error}") from None
        except (LookupError, TypeError, RuntimeError, ValueError) as error:
            reason = " ".join(str(error).split())[:200]
            raise UsageError(f"{self.path / name} does not fit this run: {reason}") from None


def _write_network(path: Path, config: RunConfig, network: Network, progress: Progress) -> None:
    settings = config.settings
    files.write_policy(
        path, network, steps=progress.steps, players=settings.players, seed=settings.seed
    )


def _digest(state: files.Tensors, header: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    for name in sorted(state):
        digest.update(name.encode() + state[name].tobytes())
    return digest.hexdigest()
