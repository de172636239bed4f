"""One hand-in: its agent, packed with the files around it, and what is left over."""

import hashlib
import posixpath
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from jollycat_agents.leaderboards.intake import finding
from jollycat_agents.leaderboards.intake.archives import escaped, open_archive, suffix_of
from jollycat_agents.leaderboards.intake.file_trees import File, Folder, walk
from jollycat_agents.leaderboards.intake.finding import folder_of, in_short, is_code
from jollycat_agents.leaderboards.intake.platforms import Sender
from jollycat_agents.policies.loading.specs import FOLDER_AGENT, RUN_POLICY
from jollycat_agents.workers.packing import (
    MAX_BYTES,
    MAX_FILES,
    PackedAgent,
    pack_file,
    pack_folder,
)
from jollycat_env.errors import UsageError

MAX_NESTING = 3  # archives within archives
_MOST_COMPARED = 16


class HandInError(UsageError):
    """The fault of one hand-in, which fails while the others play."""


@dataclass(frozen=True)
class HandIn:
    """One student's or team's files.

    Attributes:
        exported: If they lie loose in the class, the name of each there.
        sent_as: The name of each before a platform changed it.
        earlier: The class's members that hold the sender's earlier attempts.
    """

    name: str
    folder: Folder
    exported: dict[str, str] = field(default_factory=dict)
    sent_as: dict[str, str] = field(default_factory=dict)
    sender: Sender | None = None
    earlier: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def members(self) -> list[str]:
        """Those of the class that it consists of."""
        return list(self.exported.values()) or [self.name]


@dataclass(frozen=True)
class Opened:
    """All paths are those inside the hand-in. `not_ranked` has other candidates, and notebooks."""

    path: str
    packed: PackedAgent
    sha256: dict[str, str]
    not_ranked: list[str]
    passed_over: list[str]


def open_hand_in(hand_in: HandIn) -> Opened:
    """Raises `HandInError` unless exactly one file is the agent."""
    if hand_in.problem:
        raise HandInError(hand_in.problem)
    listing = _Listing(hand_in.folder, hand_in.sent_as)
    found = listing.without_copies(listing.candidates())
    path = listing.agent(found)
    packed, files = listing.pack(path)
    notebooks = [each for each in listing.visible if listing.name(each).endswith(finding.NOTEBOOK)]
    others = [each for each in (*found, *notebooks) if each != path]
    left = [
        each
        for each, archive in listing.archive_of.items()
        if not (each in files or each in listing.opened or archive[:-1] in files or each in others)
    ]
    return Opened(path, packed, hashes(files), others, left)


def candidates_in(folder: Folder) -> list[str]:
    try:
        return _Listing(folder, {}).candidates()
    except HandInError:
        return []


def hashes(files: dict[str, bytes]) -> dict[str, str]:
    return {path: hashlib.sha256(files[path]).hexdigest() for path in sorted(files)}


def spelled(path: str) -> str:
    """As code would spell it: macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", escaped(path))


class _Listing:
    """The files of one hand-in by their paths, with those in its archives, as in `a.zip/b.py`."""

    def __init__(self, folder: Folder, sent_as: dict[str, str]) -> None:
        self.files: dict[str, File] = {}
        self.archive_of: dict[str, str] = {}  # such as `a.zip/`, or empty; also of what is unread
        self.opened: set[str] = set()
        self._unopened: dict[str, str] = {}  # with the reason
        self._models: set[str] = set()
        self._sent_as, self._room = sent_as, MAX_BYTES
        self._add(folder, "", 0)
        self.visible = [path for path in sorted(self.files) if not _is_hidden(path)]

    def name(self, path: str) -> str:
        """As it was sent, in lower case."""
        return PurePosixPath(self._sent_as.get(path, path)).name.lower()

    def candidates(self) -> list[str]:
        """An archive that cannot be opened is one, since the agent may be in it."""
        return finding.without_checkpoints(list(filter(self._is_candidate, self.visible)))

    def without_copies(self, paths: list[str]) -> list[str]:
        """Many hand in a folder and its archive."""
        if not 1 < len(paths) <= _MOST_COMPARED:
            return paths
        first: dict[object, str] = {}
        for path in sorted(paths, key=lambda p: (not self._is_usual(p), len(self.archive_of[p]))):
            root, same = folder_of(path), self._beside(path) if is_code(path) else []
            around = {each[len(root) :]: each for each in same if each not in self.opened}
            sums = hashes({key: self.files[each].read() for key, each in around.items()})
            first.setdefault((self.files[path].read(), *sums.items()), path)
        return sorted(first.values())

    def agent(self, found: list[str]) -> str:
        chosen = finding.choose({path: self.name(path) for path in found})
        if chosen and not any(map(self._is_usual, chosen)):
            chosen += [path for path in found if path in self._unopened and path not in chosen]
        if len(chosen) > 1:
            raise HandInError(f"{finding.SEVERAL}. Found: {in_short(list(map(self._told, found)))}")
        if chosen and chosen[0] in self._unopened:
            raise HandInError(f"{chosen[0]} cannot be opened: {self._unopened[chosen[0]]}")
        work = [path for path in self.visible if finding.is_work(path)]
        if not chosen and (len(work) != 1 or not is_code(work[0])):
            unread = [p for p in self.archive_of if p not in self.files and not _is_hidden(p)]
            found = [path for path in self.visible if path not in self.opened]
            raise HandInError(finding.without_agent(found + [f"{p} (not read)" for p in unread]))
        return (chosen or work)[0]  # to load the only code says what it lacks

    def pack(self, path: str) -> tuple[PackedAgent, dict[str, bytes]]:
        """Code takes all the hand-in, or all the archive that it is in, and a run its folder."""
        name = PurePosixPath(path).name
        paths = self._beside(path) if name == RUN_POLICY else [path]
        if is_code(path):
            paths = [each for each in self.files if self.archive_of[each] == self.archive_of[path]]
        files = {each: self.files[each].read() for each in paths}
        if len(files) == 1 and name not in (FOLDER_AGENT, RUN_POLICY):
            return pack_file("", name, files[path]), files
        root = f"{posixpath.commonpath(list(map(folder_of, paths)))}/".lstrip("/")
        inside = {each.removeprefix(root): content for each, content in files.items()}
        # The sender may have chosen a name such as model-1.npz, so a file goes under both.
        sent = Counter(self._sent_as.values())
        twice = {new: files[old] for old, new in self._sent_as.items() if old in files}
        twice = {new: twice[new] for new in twice if sent[new] == 1 and is_code(path)}
        return pack_folder("", twice | inside, path.removeprefix(root)), files

    def _add(self, folder: Folder, archive: str, depth: int) -> None:
        found = {spelled(path): member for path, member in walk(folder, archive)}
        files = {path: member for path, member in found.items() if isinstance(member, File)}
        size = sum(file.size for file in files.values())
        if size > self._room or len(self.archive_of) + len(found) > MAX_FILES:
            raise HandInError(
                f"a hand-in may hold {MAX_BYTES // 2**20} MB in {MAX_FILES:,} files, unpacked"
            )
        self._room -= size
        self.files |= files
        self.archive_of |= dict.fromkeys(found, archive)
        for path in files:
            if suffix_of(self.name(path)) and not _is_hidden(path):
                try:
                    self._open(path, depth + 1)
                except HandInError as error:
                    self._unopened[path] = str(error)

    def _open(self, path: str, depth: int) -> None:
        inside = open_archive(self.name(path), self.files[path], HandInError, self._room)
        if inside is None:
            self._models.add(path)
        elif depth > MAX_NESTING:
            raise HandInError(f"it lies in {MAX_NESTING} other archives")
        else:
            self._add(inside, f"{path}/", depth)
            self.opened.add(path)

    def _is_candidate(self, path: str) -> bool:
        if is_code(path):
            return self._is_usual(path) or finding.defines_policy(self.files[path].read())
        return finding.is_weights(path) or path in self._models or path in self._unopened

    def _is_usual(self, path: str) -> bool:
        return self.name(path) in (FOLDER_AGENT, RUN_POLICY)

    def _beside(self, path: str) -> list[str]:
        root, archive = folder_of(path), self.archive_of[path]
        return [p for p in self.files if p.startswith(root) and self.archive_of[p] == archive]

    def _told(self, path: str) -> str:
        return f"{path} ({self._unopened[path]})" if path in self._unopened else path


def _is_hidden(path: str) -> bool:
    return any(name.startswith(".") for name in path.split("/"))
