"""A class: whether a folder is one, and which of its files make up each hand-in."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Literal

from jollycat_agents.leaderboards.intake import finding
from jollycat_agents.leaderboards.intake.archives import open_archive, suffix_of
from jollycat_agents.leaderboards.intake.file_trees import (
    File,
    Folder,
    Member,
    Unread,
    is_clutter,
    shown,
)
from jollycat_agents.leaderboards.intake.hand_ins import HandIn, candidates_in
from jollycat_agents.leaderboards.intake.platforms import Part, Sender, parts_of
from jollycat_agents.policies.loading.specs import FOLDER_AGENT, RUN_POLICY
from jollycat_env.errors import UsageError

_NOTE = re.compile(r"(license|readme)(\.pdf|\.html|/)?|.*\.(md|txt|rst|toml|csv)", re.I | re.S)
_MOST_WRAPPERS = 8


def exported(folder: Folder) -> list[Part]:
    """What a platform named, if that is most of what could hold an agent. Otherwise nothing."""
    parts, signs, others = _signs(folder)
    return parts if len(signs) > others else []


def sender_of(name: str, member: Member) -> Sender | None:
    """For a hand-in that is given by itself."""
    return next((part.sender for part in exported({name: member})), None)


def usual_agents(folder: Folder) -> set[str]:
    """The files at its top that make a folder one agent."""
    files = (name for name, member in folder.items() if isinstance(member, File))
    return {name for name in files if name.lower() in (FOLDER_AGENT, RUN_POLICY)}


def kind_of(folder: Folder) -> Literal["class", "entry", "either"]:
    """By its content alone."""
    usual = usual_agents(folder)
    if exported(folder):
        return "either" if usual else "class"
    found = [path for name, member in folder.items() for path in candidates_in({name: member})]
    agents = {path.partition("/")[0] for path in finding.without_checkpoints(found)}
    code = {path.partition("/")[0] for path in found if finding.is_code(path)}
    if usual:
        rivals = (code if usual & code else agents) - usual
        return "either" if len(rivals) > 1 else "entry"
    if len(agents) < 2:
        return "entry"
    return "either" if len(code) == 1 and all(map(finding.is_code, code)) else "class"


def innermost(folder: Folder) -> tuple[str, Folder]:
    """Zipping and unzipping often leave a class alone in another folder or archive."""
    path = ""
    for _ in range(_MOST_WRAPPERS):
        names = [name for name, member in folder.items() if _is_hand_in(name, member)]
        if len(names) != 1 or exported(folder):
            break
        inner: Member | None = folder[names[0]]
        if isinstance(inner, File) and suffix_of(names[0]):
            inner = open_archive(names[0], inner)
        if not isinstance(inner, dict):
            break
        path, folder = f"{path}{names[0]}/", inner
    return path, folder


def split(folder: Folder) -> tuple[list[HandIn], list[str]]:
    """A class's hand-ins, and the names of its members that are part of none."""
    parts, by_sender = exported(folder), defaultdict(list)
    if not parts:
        _refuse_part_of_an_export(folder)
    for part in parts:
        by_sender[part.sender].append(part)
    hand_ins = [_latest(own, folder) for own in by_sender.values()]
    named = {part.name for part in parts}
    for name, member in folder.items():
        if name not in named and (_may_hold_agent if parts else _is_hand_in)(name, member):
            loose = HandIn(name, {name: member}, {name: name})
            hand_ins.append(HandIn(name, member) if isinstance(member, dict) else loose)
    used = {name for each in hand_ins for name in each.members}
    left = [shown(name, member) for name, member in folder.items() if name not in used]
    return sorted(hand_ins, key=lambda each: each.name), left


def _signs(folder: Folder) -> tuple[list[Part], list[Part], int]:
    """The names that fit a platform, those that are a sign of it, and how many are no sign.

    No sender has two files of one name, as `run_1_10_model.zip` and `run_1_20_model.zip` would.
    """
    parts = parts_of({name: member for name, member in folder.items() if not is_clutter(name)})
    work = {name for name, member in folder.items() if _may_hold_agent(name, member)}
    for part in parts:
        if not part.is_sent or re.search(
            part.platform.look_alike, shown(part.name, folder[part.name])
        ):
            work.discard(part.name)
    signs = {(part.sender, part.attempt, part.file): part for part in parts if part.name in work}
    return parts, list(signs.values()), len(work) - len(signs)


def _refuse_part_of_an_export(folder: Folder) -> None:
    seen: dict[Sender, str] = {}
    for part in _signs(folder)[1]:
        if seen.setdefault(part.sender, part.name) != part.name:
            raise UsageError(
                f"{seen[part.sender]} and {part.name} could be one sender's, but most names here "
                "are no platform's: put the files of each entry in a folder of its own"
            )


def _latest(parts: list[Part], export: Folder) -> HandIn:
    """One sender's hand-in. If the latest attempt has no agent, an earlier one is still not it."""
    also = tuple(dict.fromkeys(name for part in parts for name in part.sender.also if name))
    sender, attempts = replace(parts[0].sender, also=also), {part.attempt for part in parts}
    try:
        last = max(attempts, key=parts[0].platform.time if len(attempts) > 1 else str)
    except ValueError:
        problem = f"{finding.UNDATED}. Found: {finding.in_short(sorted(attempts))}"
        return HandIn(parts[0].name, {}, sender=sender, problem=problem)
    earlier = [shown(p.name, export[p.name]) for p in parts if p.is_sent and p.attempt != last]
    parts = [part for part in parts if part.attempt == last]
    parts = [part for part in parts if part.is_sent] or parts  # so that its reason lists them
    whole = export[parts[0].name]
    if len(parts) == 1 and not parts[0].file and isinstance(whole, dict):
        return HandIn(parts[0].name, whole, sender=sender, earlier=earlier)
    files = [part.file for part in parts]
    loose = {p.file if p.file and files.count(p.file) == 1 else p.name: p for p in parts}
    return HandIn(
        parts[0].name,
        {file: export[part.name] for file, part in loose.items()},
        {file: part.name for file, part in loose.items()},
        {file: part.sent_as for file, part in loose.items() if part.file},
        sender,
        earlier,
    )


def _is_hand_in(name: str, member: Member) -> bool:
    is_note = _NOTE.fullmatch(shown(name, member))
    return not (isinstance(member, Unread) or is_clutter(name) or is_note)


def _may_hold_agent(name: str, member: Member) -> bool:
    is_work = isinstance(member, dict) or suffix_of(name) or finding.is_work(name)
    return bool(is_work) and _is_hand_in(name, member)
