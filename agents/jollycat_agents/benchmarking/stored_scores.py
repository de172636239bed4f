"""The scores that a report's folder keeps, so that a later run grades only what is missing.

Each is a small JSON file, named by a digest of the agent and of all else that the score depends on.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from jollycat_agents import storage
from jollycat_agents.benchmarking.results import Score
from jollycat_env.errors import UsageError

FOLDER = "stored-scores"
_FORMAT, _VERSION = "jollycat-score", 1


class StoredScores:
    """Without a folder, they last for one run. A score of `None` is one that does not apply."""

    def __init__(self, out: Path | None, *, anew: bool) -> None:
        self._folder, self._anew = out and out / FOLDER, anew
        self.known: dict[str, Score | None] = {}

    def has(self, key: str) -> bool:
        """A file that is damaged, or is a later release's, counts as missing."""
        if key not in self.known and self._folder and not self._anew:
            with suppress(OSError, UsageError, ValueError, LookupError, TypeError):
                content = storage.parse_json((self._folder / f"{key}.json").read_text("utf-8"))
                storage.check_format(content, _FORMAT, _VERSION)
                score = content["score"]
                if content["sha256"] == key_of(score):
                    self.known[key] = score and Score(**score | {"ci95": tuple(score["ci95"])})
        return key in self.known

    def add(self, key: str, score: Score | None) -> None:
        self.known[key], fields = score, score and asdict(score)
        if self._folder:
            header = {"format": _FORMAT, "version": _VERSION, "sha256": key_of(fields)}
            storage.write_json(self._folder / f"{key}.json", header | {"score": fields})


def key_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
