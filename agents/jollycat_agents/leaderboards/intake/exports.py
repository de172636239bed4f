"""A class as a learning platform exports it: which files make up each hand-in, and whose it is."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from jollycat_agents.leaderboards.intake.file_trees import (
    File,
    Tree,
    Unusable,
    is_zip,
    members,
    unzip,
)
from jollycat_agents.leaderboards.intake.finding import NOTES
from jollycat_agents.leaderboards.intake.hand_ins import holds_agent
from jollycat_agents.policies.loading.specs import FOLDER_AGENT, RUN_POLICY
from jollycat_env.errors import UsageError

_MOODLE = re.compile(r"(?P<owner>.+)_(?P<number>\d+)_assignsubmission_[a-z]+(_(?P<file>.*))?")
_CANVAS = re.compile(r"(?P<owner>[^_]+)(_LATE|_late)?_(?P<number>\d+)_\d+_(?P<file>.+)")
_CLUTTER = ("__pycache__", "__macosx", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Sender:
    """Whose a hand-in is, by the name that the platform gave it."""

    owner: str
    number: str


@dataclass(frozen=True)
class HandIn:
    """`exported` has the class's name for each of its files, if they lie loose among the others."""

    name: str
    content: Path | dict[str, Tree]
    sender: Sender | None = None
    exported: dict[str, str] = field(default_factory=dict)


def sender_of(name: str, *, is_file: bool) -> Sender | None:
    named = _platform_name(name, is_file)
    return named and Sender(named["owner"], named["number"])


def is_clutter(name: str) -> bool:
    """Whether a system or a tool left it there."""
    return name.startswith(".") or name.lower() in _CLUTTER


def split(found: dict[str, Tree]) -> tuple[list[HandIn], list[str]]:
    """The hand-ins among a class's files and folders, and the names of those that are none."""
    hand_ins, passed_over = [], []
    loose: dict[Sender, dict[str, str]] = defaultdict(dict)
    for name, member in found.items():
        is_file = isinstance(member, File | Unusable)
        sender = sender_of(name, is_file=is_file)
        if is_clutter(name) or (not sender and _is_note(name, is_file)):
            passed_over.append(name if is_file else f"{name}/")
        elif isinstance(member, Path | dict):
            hand_ins.append(HandIn(name, member, sender))
        elif sender and (named := _platform_name(name, is_file)):
            own = named["file"] or name
            loose[sender][name if own in loose[sender] or is_clutter(own) else own] = name
        else:
            hand_ins.append(HandIn(name, {name: member}, None, {name: name}))
    for sender, names in loose.items():
        content = {own: found[name] for own, name in names.items()}
        hand_ins.append(HandIn(min(names.values()), content, sender, names))
    # Moodle gives what a student typed beside the files a folder of its own.
    with_files = {each.sender for each in hand_ins if "_assignsubmission_file" in each.name}
    typed = [h.name for h in hand_ins if "_onlinetext" in h.name and h.sender in with_files]
    kept = sorted((each for each in hand_ins if each.name not in typed), key=lambda h: h.name)
    return kept, [*passed_over, *(f"{name}/" for name in typed)]


def looks_like_class(found: dict[str, Tree], *, but: str | None = None) -> bool:
    """Whether a platform named its members, or at least two of them hold an agent."""
    agents = 0
    for name, member in found.items():
        if sender_of(name, is_file=isinstance(member, File)):
            return True
        if agents < 2 and name != but and not is_clutter(name):
            agents += holds_agent(name, member)
    return agents >= 2


def unwrap(found: dict[str, Tree]) -> tuple[str, dict[str, Tree]] | None:
    """The class inside the only folder or archive, as zipping or unzipping it often leaves it."""
    hand_ins, _ = split(found)
    if len(hand_ins) != 1 or hand_ins[0].sender:
        return None
    name, inside = hand_ins[0].name, None
    with suppress(UsageError):
        if isinstance(member := found[name], Path | dict):
            inside = members(member)
        elif isinstance(member, File) and is_zip(name):
            inside = unzip(member)
    if inside is None or has_agent_file(inside):
        return None
    if deeper := unwrap(inside):
        return f"{name}/{deeper[0]}", deeper[1]
    return (name, inside) if looks_like_class(inside) else None


def has_agent_file(found: dict[str, Tree]) -> str | None:
    """The file that makes a folder one agent, if it has one."""
    return next((name for name in (FOLDER_AGENT, RUN_POLICY) if name in found), None)


def _platform_name(name: str, is_file: bool) -> re.Match[str] | None:
    return _MOODLE.fullmatch(name) or (_CANVAS.fullmatch(name) if is_file else None)


def _is_note(name: str, is_file: bool) -> bool:
    return name.lower() in ("license", "readme") or (is_file and name.lower().endswith(NOTES))
