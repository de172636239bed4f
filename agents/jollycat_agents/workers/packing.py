"""An agent packed for travel: all that a process with no folder in common needs to play it."""

import hashlib
import os
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from jollycat_agents import storage
from jollycat_agents.policies.interface import AnyPolicy
from jollycat_agents.policies.loading import specs
from jollycat_agents.policies.loading.live import pickle_live
from jollycat_agents.policies.loading.sb3_live import portable
from jollycat_agents.policies.loading.specs import AgentLike, Spec
from jollycat_agents.policies.loading.user_code import FilePolicy, as_policy
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

MAX_BYTES = 512 * 2**20
MAX_FILES = 20_000
NO_PART = ("__pycache__", ".git")
FOLDER = "entry"  # what a folder is called where it is unpacked


@dataclass(frozen=True)
class PackedAgent:
    """`digest` is the SHA-256 of all that decides its play; a file's name is no part of that."""

    name: str
    digest: str
    is_code: bool
    spec: Spec | None = None  # its path is relative to where `files` are unpacked
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    live: bytes | None = field(default=None, repr=False)  # the caller's own object, pickled by us

    @property
    def is_built_in(self) -> bool:
        return self.spec is not None and self.spec.path is None

    @property
    def needs_sandbox(self) -> bool:
        """A live object is the caller's own, and weights and built-in agents run no code."""
        return self.is_code and self.live is None

    @property
    def own_files(self) -> dict[str, bytes]:
        """Its files, by their paths in the folder that it was made from."""
        return {name.removeprefix(f"{FOLDER}/"): content for name, content in self.files.items()}

    def write_files(self, folder: Path) -> None:
        for name, content in self.files.items():
            storage.write_atomically(folder / name, content)

    def load(self, folder: Path, rules: Rules) -> AnyPolicy:
        """The policy, from the folder that its files were written to. Code may go on using it."""
        if self.live is not None:
            return as_policy(pickle.loads(self.live), rules)
        assert self.spec is not None
        path = self.spec.path and folder / self.spec.path
        if path and path.parent != folder:  # a file of any name, with its folder
            return cast(AnyPolicy, FilePolicy(path, "policy", rules, in_folder=True))
        return specs.build(Spec(self.spec.word, path, self.spec.argument), rules)


def pack_agent(agent: AgentLike, name: str) -> PackedAgent:
    agent = agent.spec if isinstance(agent, FilePolicy) else agent
    if not isinstance(agent, str | os.PathLike):
        live = pickle_live(portable(agent))
        return PackedAgent(name, _digest(b"live", live), True, live=live)
    spec = specs.parse_spec(agent)
    argument = (spec.argument or "").encode()
    if spec.path is None:
        word = spec.word or ""
        content = specs.shipped_file(word).read_bytes() if word in specs.SHIPPED else b""
        return PackedAgent(name, _digest(word.encode(), argument, content), False, spec)
    if not spec.path.is_dir():
        content = checks.read_bytes(spec.path, MAX_BYTES)
        return pack_file(name, spec.path.name, content, spec.argument)
    files = _read_folder(spec.path)
    if not specs.is_agent_folder(spec.path):
        specs.build(spec, Rules())  # raises the error that says what such a folder needs
    main = specs.FOLDER_AGENT if specs.FOLDER_AGENT in files else specs.RUN_POLICY
    return pack_folder(name, files, main)


def pack_file(name: str, file: str, content: bytes, argument: str | None = None) -> PackedAgent:
    suffix = Path(file).suffix.lower()
    digest = _digest(os.fsencode(suffix), (argument or "").encode(), content)
    travelling = Spec(path=Path(file), argument=argument)
    return PackedAgent(name, digest, suffix == ".py", travelling, {file: content})


def pack_folder(name: str, files: dict[str, bytes], main: str) -> PackedAgent:
    """`main` is the agent among the files: a Python file, or a run's policy."""
    parts = [part for key in sorted(files) for part in (os.fsencode(key), files[key])]
    inside = {f"{FOLDER}/{key}": content for key, content in files.items()}
    if main in (specs.FOLDER_AGENT, specs.RUN_POLICY):
        is_code = specs.FOLDER_AGENT in files
        return PackedAgent(
            name, _digest(b"folder", *parts), is_code, Spec(path=Path(FOLDER)), inside
        )
    digest = _digest(b"folder with", os.fsencode(main), *parts)
    return PackedAgent(name, digest, True, Spec(path=Path(FOLDER, main)), inside)


def _read_folder(folder: Path) -> dict[str, bytes]:
    paths: list[Path] = []
    size = seen = 0
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name not in NO_PART]
        found = [path for name in names if (path := Path(parent, name)).is_file()]
        paths += found
        size, seen = size + sum(path.stat().st_size for path in found), seen + len(names) + 1
        if size > MAX_BYTES or seen > MAX_FILES:
            raise UsageError(f"a folder may hold {MAX_BYTES // 2**20} MB in {MAX_FILES:,} files")
    return {p.relative_to(folder).as_posix(): checks.read_bytes(p, MAX_BYTES) for p in paths}


def _digest(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8, "little"))
        digest.update(part)
    return digest.hexdigest()
