"""TensorBoard's events. Its own writer has a thread, which a full disk kills, and then waits for
that thread for ever."""

import io
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter
from tensorboard.compat.proto.event_pb2 import Event  # type: ignore[import-untyped]
from tensorboard.summary.writer.record_writer import RecordWriter  # type: ignore[import-untyped]

from jollycat_agents import storage


class EventLog(KVWriter):
    def __init__(self, folder: Path) -> None:
        # TensorBoard reads files in the order of their names, and drops a record that is cut short.
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._add(Event(file_version="brain.Event:2"))

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        event = Event(step=step)
        for name, value in sorted(key_values.items()):
            with suppress(TypeError, ValueError):  # a callback may record text or pictures too
                event.summary.value.add(tag=name, simple_value=float(value))
        self._add(event)

    def _add(self, event: Event) -> None:
        event.wall_time, record = time.time(), io.BytesIO()
        RecordWriter(record).write(event.SerializeToString())
        storage.append(self._path, record.getvalue())
