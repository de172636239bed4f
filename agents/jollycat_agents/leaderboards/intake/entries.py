"""From the specs that an organiser gives to a list of named entries."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from jollycat_agents.leaderboards.intake import exports, finding
from jollycat_agents.leaderboards.intake.archives import escaped, open_archive, suffix_of
from jollycat_agents.leaderboards.intake.file_trees import (
    Folder,
    file_on_disk,
    folder_on_disk,
    walk,
)
from jollycat_agents.leaderboards.intake.hand_ins import (
    HandIn,
    HandInError,
    hashes,
    open_hand_in,
    spelled,
)
from jollycat_agents.leaderboards.intake.platforms import Sender
from jollycat_agents.leaderboards.private import refuse_if_published
from jollycat_agents.policies.loading import specs
from jollycat_agents.policies.loading.specs import AgentLike, Spec
from jollycat_agents.workers.limits import Failure
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

MAX_ENTRIES = 500
MAX_TOTAL_BYTES = 2**30
NOT_RANKED = " (not ranked)"  # marks, among what is passed over, a file that may be an agent too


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
    not_ranked: tuple[str, ...] = ()  # its other candidates, its notebooks and earlier attempts

    @property
    def note(self) -> str:
        """What its sender may have meant to be ranked instead, for after its name."""
        agent = f"its agent is {self.path}" if self.path else "it has no agent"
        return f"{agent}. Not ranked: {', '.join(self.not_ranked)}"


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
    """A spec that names nothing, or a class that cannot be read, raises. A bad hand-in only fails.

    With `for_check`, what could be a class or a hand-in is a hand-in, and no note is a warning.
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
    for entry in entries.values():
        if entry.not_ranked and not for_check:
            warnings.warn(f"{entry.name}: {entry.note}", stacklevel=3)
    for note in _doubles(entries.values()):
        warnings.warn(note, stacklevel=3)
    passed_over = sorted(set(map(escaped, reader.passed_over)))
    return Intake(given, list(entries.values()), passed_over, reader.classes)


def _doubles(entries: Iterable[Entry]) -> Iterator[str]:
    """A sender in two of the given specs, or an archive beside a folder of its name.

    An organiser may want both, so as to compare them, and so both play.
    """
    by_sender = defaultdict[Sender, list[Entry]](list)
    for entry in entries:
        title = entry.titles[-1]
        by_sender[entry.sender or Sender(title.removesuffix(suffix_of(title)))].append(entry)
    for sender, own in by_sender.items():
        if len(own) > 1 and (own[0].sender or len({entry.titles for entry in own}) > 1):
            names = finding.in_short([entry.name for entry in own])
            yield f"{sender.owner} has {len(own)} entries: {names}. Leave out any that is not meant"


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
        if self.out:
            refuse_if_published(path, self.out)
        folders = "entries" if alone else self.folders
        try:
            yield from self._read_path(agent, path, titles, folders)
        except (UsageError, OSError) as error:
            if folders != "entries":
                raise UsageError(f"{typed}: {error}") from None
            yield Entry(typed, None, Failure("invalid", str(error)), titles)

    def _read_path(
        self, agent: AgentLike, path: Path, titles: tuple[str, ...], folders: str
    ) -> Iterator[Entry]:
        typed, folder = specs.name_of(agent), None
        if path.is_dir():
            folder, sender = folder_on_disk(path, self.out), exports.sender_of(path.name, {})
        else:
            file = file_on_disk(path)
            sender = exports.sender_of(path.name, file) or exports.sender_of(path.parent.name, {})
            folder = open_archive(path.name, file) if suffix_of(path.name) else None
        is_senders_folder = sender and path.is_dir() and folders == "auto"
        if folder is None:
            yield replace(_whole(agent, titles), sender=sender)
        elif not is_senders_folder and (found := self._class_in(folder, path, folders)):
            self.classes.append(typed)
            yield from self._read_class(path, folder, *found)
        else:
            entry = self._open(HandIn(typed, folder, sender=sender), "", f"{titles[0]}/")
            if is_senders_folder and entry.path and not specs.is_agent_folder(path):
                typed = entry.path.partition("/")[0]  # as with a sender's loose files
            yield replace(entry, name=typed, titles=titles)

    def _class_in(self, folder: Folder, path: Path, folders: str) -> tuple[str, Folder] | None:
        """The class, and its path in the folder, or `None` if the folder is one hand-in."""
        if folders == "entries":
            return None
        where, inner = exports.innermost(folder)
        kind, is_export = exports.kind_of(inner), bool(exports.exported(inner))
        is_plain_folder = path.is_dir() and not exports.usual_agents(folder)
        if folders == "classes" or not folder or (is_plain_folder and not self.for_check):
            is_wrapped = kind == "class" or is_export or (kind == "either" and path.is_file())
            return (where, inner) if is_wrapped else ("", folder)
        if kind == "either" and (is_export or not self.for_check):
            raise UsageError(
                "it could be a class, or one entry with its other files: "
                "say which with --folders classes or --folders entries"
            )
        return (where, inner) if kind == "class" else None

    def _read_class(self, path: Path, outer: Folder, where: str, inner: Folder) -> Iterator[Entry]:
        hand_ins, left = exports.split(inner)
        if not hand_ins:
            raise UsageError("it holds no entries")
        _check_count(len(hand_ins))
        around = [
            p for p, _ in walk(outer) if not (p.startswith(where) or where.startswith(f"{p}/"))
        ]
        self.passed_over += [f"{path.name}/{each}" for each in around]
        where = f"{path.name}/{where}"
        self.passed_over += [where + name for name in left]
        for hand_in in hand_ins:
            entry = self._open(hand_in, where, "" if hand_in.exported else f"{hand_in.name}/")
            if escaped(entry.name) != entry.name:
                todo = "rename it" if path.is_dir() else "unpack the archive, and give its folder"
                raise UsageError(
                    f"the encoding of the name {escaped(entry.name)} is unknown: {todo}"
                )
            yield replace(entry, titles=_titles((*path.parts[1:], entry.name)))

    def _open(self, hand_in: HandIn, where: str, own_folder: str) -> Entry:
        """`where` is the path of its class."""
        exported = {spelled(file): name for file, name in hand_in.exported.items()}

        def in_class(path: str) -> str:
            top, slash, rest = path.partition("/")
            return own_folder + exported.get(top, top) + slash + rest

        sender, earlier = hand_in.sender, tuple(map(escaped, hand_in.earlier))
        try:
            opened = open_hand_in(hand_in)
        except HandInError as error:
            self.passed_over += [where + in_class(spelled(p)) for p, _ in walk(hand_in.folder)]
            failure = Failure("invalid", str(error))
            return Entry(hand_in.name, None, failure, sender=sender, not_ranked=earlier)
        self.passed_over += [where + in_class(path) for path in opened.passed_over]
        self.passed_over += [where + in_class(path) + NOT_RANKED for path in opened.not_ranked]
        name = in_class(opened.path).partition("/")[0] if exported else hand_in.name
        archive = f"{spelled(name)}/" if name in hand_in.exported else ""  # the hand-in itself
        return Entry(
            name,
            opened.packed,
            sender=sender,
            path=opened.path.removeprefix(archive),
            sha256={path.removeprefix(archive): sha for path, sha in opened.sha256.items()},
            not_ranked=(*(path.removeprefix(archive) for path in opened.not_ranked), *earlier),
        )


def _whole(agent: AgentLike, titles: tuple[str, ...]) -> Entry:
    name = specs.name_of(agent)
    if isinstance(agent, str | os.PathLike) and finding.needs_code(name):
        reason = finding.without_agent([Path(name).name])
        return Entry(name, None, Failure("invalid", reason), titles)
    try:
        packed = pack_agent(agent, name)
    except (UsageError, OSError) as error:
        return Entry(name, None, Failure("invalid", str(error)), titles)
    path = next(iter(packed.files)) if len(packed.files) == 1 else None
    return Entry(name, packed, titles=titles, path=path, sha256=hashes(packed.own_files))


def _titles(parts: Sequence[str], argument: str | None = None) -> tuple[str, ...]:
    """The last part of a path, and for telling namesakes apart the last two."""
    ending = f":{argument}" if argument else ""
    return tuple(dict.fromkeys(spelled("/".join(parts[-count:])) + ending for count in (1, 2)))
