"""The one table of learning platforms: what the names in an export say of each file and folder."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from jollycat_agents.leaderboards.intake.file_trees import File, Folder, is_clutter, walk
from jollycat_env.errors import UsageError

_GRADESCOPE_LIST = "submission_metadata.yml"
_MOST_COMPARED = 2**24  # bytes


@dataclass(frozen=True)
class Sender:
    """A student or a team. `also` has the export's other names for it, and for its members."""

    owner: str
    number: str = ""
    also: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Part:
    """A file or folder at the top of an export.

    Attributes:
        name: Its name there.
        file: Its name in the hand-in, or empty for a folder that is the whole hand-in.
        is_sent: False for what the platform adds, such as a receipt or typed text.
    """

    name: str
    platform: "Platform"
    sender: Sender
    attempt: str
    file: str
    is_sent: bool

    @property
    def sent_as(self) -> str:
        return re.sub(f"^(.+){self.platform.added}", r"\1", self.file)


@dataclass(frozen=True)
class Platform:
    """How one platform names things.

    Attributes:
        patterns: For a name at the top. The group `own` matches what the platform adds.
        senders: Corrects the parts' senders, where only the whole export tells them.
        time: Orders the attempts.
        added: What the platform adds to the name of a file that is sent again.
        look_alike: Names that fit, but are no sign of this platform. A folder's ends in a slash.
    """

    patterns: tuple[str, ...]
    senders: Callable[[list[Part], Folder], list[Part]] = lambda parts, _: parts
    time: Callable[[str], str] = str
    added: str = "(?!)"
    look_alike: str = "(?!)"


def _shared_start(names: list[str], separator: str) -> str:
    return os.path.commonprefix(names).rpartition(separator)[0]  # noqa: RUF071, these are no paths


def _moodle_teams(parts: list[Part], export: Folder) -> list[Part]:
    """Up to Moodle 4.0, each member of a team gets a copy of its files, as `Team 1-Ada Abel`.

    People's names have hyphens too. So all must have one, and all with one start the same files.
    """
    if not all("-" in part.sender.owner for part in parts):
        return parts
    files = defaultdict(set)
    for part in parts:
        for path, file in walk({part.file: export[part.name]}):
            if isinstance(file, File) and not any(map(is_clutter, path.split("/"))):
                content = file.read() if file.size <= _MOST_COMPARED else b""
                files[part.sender].add((path, file.size, hashlib.sha256(content).digest()))
    senders = sorted({part.sender for part in parts}, key=lambda each: (each.owner, each.number))
    teams: dict[Sender, tuple[Sender, Sender]] = {}  # for each member, the team and its first one
    for sender in senders:
        for hyphen in re.finditer(r"-(?=\D)", sender.owner):
            start = sender.owner[: hyphen.end()]
            members = [each for each in senders if each.owner.startswith(start)]
            if all(files[each] == files[sender] for each in members):
                name = _shared_start([m.owner for m in members] if members[1:] else [start], "-")
                also = [(m.owner, m.owner[len(name) + 1 :], m.number) for m in members]
                teams[sender] = Sender(name, "", sum(also, ())), members[0]
                break
    if all(first == member for member, (_, first) in teams.items()):
        return parts
    return [
        replace(part, sender=team, is_sent=part.is_sent and part.sender == first)
        for part in parts
        for team, first in [teams.get(part.sender, (part.sender, part.sender))]
    ]


def _blackboard_users(parts: list[Part], export: Folder) -> list[Part]:
    """The assignment's title is what all names start with. A receipt has the user's real name."""
    title = _shared_start([part.sender.owner for part in parts], "_")
    names = defaultdict[Sender, tuple[str, ...]](tuple)
    for part in parts:
        if not part.is_sent and isinstance(receipt := export[part.name], File):
            text = receipt.read().decode("utf-8-sig", "replace")
            names[part.sender] += tuple(re.findall(r"\A\w+: (.+) \(", text))
    return [
        replace(p, sender=Sender(p.sender.owner.removeprefix(f"{title}_"), "", names[p.sender]))
        for p in parts
    ]


def _brightspace_time(text: str) -> str:
    """From `Mar 1, 2025 900 AM`, or the same with the day first or the month in full."""
    text = re.sub(r"\b(?=\d{3}\b)", "0", text.replace(",", ""))
    for day in ("%b %d", "%B %d", "%d %b", "%d %B"):
        with suppress(ValueError):
            return datetime.strptime(text, f"{day} %Y %I%M %p").isoformat()
    raise ValueError(text)


def _gradescope_submitters(parts: list[Part], export: Folder) -> list[Part]:
    """Without its list of who sent what, these are plain folders."""
    if not isinstance(listed := export.get(_GRADESCOPE_LIST), File):
        return []
    import yaml  # type: ignore[import-untyped]  # no other platform needs it

    def sender(name: str) -> Sender:
        people = sorted(
            (each[":name"], each.get(":sid", ""), each.get(":email", ""))
            for each in submissions.get(name, {}).get(":submitters", ())
        )
        owner, number, mail = (", ".join(filter(None, (p[k] for p in people))) for k in range(3))
        return Sender(owner or name, mail or number, (name, *sum(people, ())))

    try:
        submissions = yaml.load(listed.read(), yaml.BaseLoader) or {}  # all values stay text
        return [replace(part, sender=sender(part.name)) for part in parts]
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, RecursionError):
        raise UsageError(f"{_GRADESCOPE_LIST} is damaged: export the class again") from None


_CANVAS_FILE = r"_((?P<own>(text|link)\.html)|\d+_(?P<file>.+))"
PLATFORMS = {
    "Moodle": Platform(
        (
            r"(?P<owner>.+?)(_(?P<number>\d+))?_assignsubmission_"
            r"(file(_(?P<file>.*))?|(?P<own>[a-z].*))",
        ),
        senders=_moodle_teams,
    ),
    "Blackboard": Platform(
        (r"(?P<owner>.+?)_attempt_(?P<attempt>\d{4}(-\d\d){5})((?P<own>\.txt)|_(?P<file>.+))",),
        senders=_blackboard_users,
    ),
    "Brightspace": Platform(
        (
            r"(?P<number>\d+)-\d+ - (?P<owner>.+?)( - (?P<member>.+?))?? - "
            r"(?P<attempt>[^-]*?\d{4},? \d{3,4}(\s[AP]M)?)( - (?P<file>.+))?",
        ),
        time=_brightspace_time,
    ),
    "Gradescope": Platform(
        (r"(?P<owner>submission_(?P<attempt>\d+))",),
        senders=_gradescope_submitters,
        time=lambda number: number.zfill(20),
    ),
    "Canvas": Platform(
        (
            r"(LATE_)?(?P<owner>anon_(?P<number>[A-Za-z0-9]{5}))" + _CANVAS_FILE,
            # Where three numbers follow the name, a short first one is a group's, as in team_2.
            r"(?P<owner>.+?(_\d{1,3}(?=_\d+_\d{3,}_))?)(_LATE|_late)?_(?P<number>\d+)"
            + _CANVAS_FILE,
        ),
        added=r"-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.|$)",
        look_alike=r"/$|_\d+_steps\.\w+$|_20\d\d_\d\d?_\d",  # folders, checkpoints and dates
    ),
}


def parts_of(export: Folder) -> list[Part]:
    """The members whose names fit a platform."""
    parts = [part for name in export if (part := _part(name))]
    return [
        part
        for platform in PLATFORMS.values()
        for part in platform.senders([p for p in parts if p.platform is platform], export)
    ]


def _part(name: str) -> Part | None:
    for platform in PLATFORMS.values():
        for pattern in platform.patterns:
            if found := re.fullmatch(pattern, unicodedata.normalize("NFC", name)):
                said = defaultdict(str, found.groupdict(""))
                sender = Sender(said["owner"], said["number"], (said["member"],))
                return Part(name, platform, sender, said["attempt"], said["file"], not said["own"])
    return None
