"""From the specs that an organiser gives to a list of named entries."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from jollycat_agents.leaderboards.intake import exports
from jollycat_agents.leaderboards.intake.exports import HandIn, Sender
from jollycat_agents.leaderboards.intake.file_trees import (
    MAX_ARCHIVE_BYTES,
    File,
    Tree,
    is_zip,
    members,
    on_disk,
    unzip,
)
from jollycat_agents.leaderboards.intake.hand_ins import FoundAgent, hashes, open_hand_in
from jollycat_agents.policies.loading import specs
from jollycat_agents.policies.loading.specs import AgentLike, Spec
from jollycat_agents.workers.limits import Failure
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

MAX_ENTRIES = 500
MAX_TOTAL_BYTES = 2**30


@dataclass(frozen=True)
class Entry:
    name: str
    packed: PackedAgent | None
    failure: Failure | None = None  # why it could not be packed
    titles: tuple[str, ...] = ()  # what it may be called, the shortest first
    sender: Sender | None = None
    built_in: str | None = None
    path: str | None = None  # of its agent, in the hand-in
    sha256: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Intake:
    """The entries, and how they were come by. `classes` are the given specs that held hand-ins."""

    given: Sequence[AgentLike]
    entries: list[Entry]
    passed_over: list[str]
    classes: list[str]


def gather(
    given: Sequence[AgentLike],
    rules: Rules,
    out: Path | None = None,
    folders: str = "auto",
    *,
    for_check: bool = False,
) -> Intake:
    """A spec that names nothing is the organiser's mistake, and raises. A bad hand-in only fails.

    With `for_check`, a folder is an entrant's own unless it looks like a class.
    """
    reader, size = _Reader(rules, out, folders, for_check), 0
    entries: dict[str, Entry] = {}
    for entry in (entry for agent in given for entry in reader.read(agent)):
        name = specs.unused_name(entry.name, entries)
        packed = entry.packed and replace(entry.packed, name=name)
        entries[name] = replace(entry, name=name, packed=packed)
        _check_count(len(entries))
        if packed and (size := size + sum(map(len, packed.files.values()))) > MAX_TOTAL_BYTES:
            raise UsageError(
                f"with {name}, the entries pass {MAX_TOTAL_BYTES // 2**20:,} MB in all"
            )
    _check_count(len(entries))
    return Intake(given, list(entries.values()), sorted(reader.passed_over), reader.classes)


def _check_count(count: int) -> None:
    if not 0 < count <= MAX_ENTRIES:
        raise UsageError(f"a board takes 1 to {MAX_ENTRIES} entries, not {count:,}")


@dataclass
class _Reader:
    rules: Rules
    out: Path | None
    folders: str
    for_check: bool
    passed_over: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)

    def read(self, agent: AgentLike, *, alone: bool = False) -> Iterator[Entry]:
        if isinstance(agent, Mapping):
            for name, member in agent.items():
                if not isinstance(name, str) or not name.strip():
                    raise UsageError(f"an entry's name must be text, not {brief(name)}")
                for entry in self.read(member, alone=True):
                    yield replace(entry, name=name, titles=(name,), sender=None)
        elif isinstance(agent, str | os.PathLike):
            with specs.naming(agent):
                spec = specs.parse_spec(agent)
                if spec.path is None:
                    specs.build(spec, self.rules)
            yield from self._read_spec(agent, spec, alone)
        else:
            yield _whole(agent, (specs.name_of(agent),))

    def _read_spec(self, agent: AgentLike, spec: Spec, alone: bool) -> Iterator[Entry]:
        typed = specs.name_of(agent)
        if spec.path is None:
            argument = spec.argument or ""
            argument = str(int(argument)) if argument.isdecimal() else argument
            word = f"{spec.word}:{argument}" if argument else spec.word
            yield replace(_whole(agent, (typed,)), built_in=word)
            return
        path = Path(os.path.abspath(spec.path))
        titles = _titles(path.parts[1:] or ("entries",), spec.argument)
        found = _contents(path)
        is_class = found is not None and not alone and self._is_class(typed, path, found)
        if self.out:
            here, there = (Path(os.path.realpath(each)) for each in (path, self.out))
            if here == there or (not is_class and here in there.parents):
                raise UsageError(
                    f"agent {typed}: --out {self.out} would put the board's files among its own"
                )
        if found is None:
            sender = exports.sender_of(path.name, is_file=True)
            sender = sender or exports.sender_of(path.parent.name, is_file=False)
            yield replace(_whole(agent, titles), sender=sender)
        elif is_class:
            self.classes.append(typed)
            yield from self._read_class(typed, path, found)
        else:
            yield from self._read_one(typed, path, found, titles)

    def _is_class(self, typed: str, path: Path, found: dict[str, Tree]) -> bool:
        if self.folders != "auto":
            return self.folders == "classes"
        if file := exports.has_agent_file(found):
            if exports.looks_like_class(found, but=file):
                warnings.warn(
                    f"{typed} is taken as one entry, because it holds {file}, but it looks like a "
                    "class: say which it is with --folders classes or --folders entries",
                    stacklevel=2,
                )
            return False
        if exports.sender_of(path.name, is_file=path.is_file()):
            return False
        if path.is_dir() and not self.for_check:
            return True
        return exports.looks_like_class(found) or exports.unwrap(found) is not None

    def _read_one(
        self, typed: str, path: Path, found: dict[str, Tree], titles: tuple[str, ...]
    ) -> Iterator[Entry]:
        sender = exports.sender_of(path.name, is_file=path.is_file())
        was_class = path.is_dir() and not specs.is_agent_folder(path)
        hand_in = HandIn(typed, path if path.is_dir() else found, sender)
        # The first release took such a folder for a class, and named its agent after a member.
        as_before = was_class and self.folders == "auto" and not self.for_check
        for entry in self._open(hand_in, f"{titles[0]}/", loose=as_before):
            name = entry.path.partition("/")[0] if as_before and entry.path else typed
            yield replace(entry, name=name, titles=titles)

    def _read_class(self, typed: str, path: Path, found: dict[str, Tree]) -> Iterator[Entry]:
        where = f"{path.name}/"
        if self.out and path.is_dir():
            board = os.path.realpath(self.out)
            found = {name: m for name, m in found.items() if os.path.realpath(path / name) != board}
        if inner := exports.unwrap(found):
            self.passed_over += [where + name for name in exports.split(found)[1]]
            where, found = f"{where}{inner[0]}/", inner[1]
        hand_ins, passed_over = exports.split(found)
        if not hand_ins:
            raise UsageError(f"the folder {typed} holds no entries")
        _check_count(len(hand_ins))
        self.passed_over += [where + name for name in passed_over]
        for hand_in in hand_ins:
            inside = where if hand_in.exported else f"{where}{hand_in.name}/"
            entries = self._open(hand_in, inside, loose=bool(hand_in.exported), apart=True)
            for entry in entries:
                yield replace(entry, titles=_titles((*path.parts[1:], entry.name)))

    def _open(
        self, hand_in: HandIn, where: str, *, loose: bool, apart: bool = False
    ) -> list[Entry]:
        """If `apart`, each agent that lies loose in a class is an entry: names such as
        `ppo_64_1000_steps.zip` only look like one student's files."""
        exported, sender = hand_in.exported, hand_in.sender
        opened = open_hand_in(hand_in.content, loose=loose, several=apart and len(exported) > 1)

        def in_class(path: str) -> str:
            top, slash, rest = path.partition("/")
            return exported.get(top, top) + slash + rest

        def entry_of(agent: FoundAgent) -> Entry:
            name = in_class(agent.path).partition("/")[0] if exported else hand_in.name
            archive = f"{name}/" if name in exported else ""  # the hand-in itself, if it is one
            sums = {path.removeprefix(archive): sha for path, sha in agent.sha256.items()}
            path = agent.path.removeprefix(archive)
            return Entry(name, agent.packed, sender=sender, path=path, sha256=sums)

        self.passed_over += [where + in_class(path) for path in opened.passed_over]
        if opened.problem:
            return [Entry(hand_in.name, None, Failure("invalid", opened.problem), sender=sender)]
        entries = sorted(map(entry_of, opened.agents), key=lambda entry: entry.name)
        if len(entries) > 1 and any(agent.packed.is_code for agent in opened.agents):
            warnings.warn(
                f"{', '.join(entry.name for entry in entries)} seem to be one student's, "
                "and each is an entry",
                stacklevel=2,
            )
        return entries


def _contents(path: Path) -> dict[str, Tree] | None:
    """What a folder or an archive holds. Any other file, and a model, is an agent as it stands."""
    tree = on_disk(path, MAX_ARCHIVE_BYTES)
    try:
        if isinstance(tree, File) and is_zip(path.name):
            return unzip(tree)
        return members(tree) if isinstance(tree, Path) else None
    except UsageError:
        return None  # to load it gives the reason


def _whole(agent: AgentLike, titles: tuple[str, ...]) -> Entry:
    name = specs.name_of(agent)
    try:
        packed = pack_agent(agent, name)
    except (UsageError, OSError) as error:
        return Entry(name, None, Failure("invalid", str(error)), titles)
    path = next(iter(packed.files)) if len(packed.files) == 1 else None
    return Entry(name, packed, titles=titles, path=path, sha256=hashes(packed.own_files))


def _titles(parts: Sequence[str], argument: str | None = None) -> tuple[str, ...]:
    """The last part of a path, and for telling namesakes apart the last two."""
    ending = f":{argument}" if argument else ""
    return tuple(dict.fromkeys("/".join(parts[-count:]) + ending for count in (1, 2)))
