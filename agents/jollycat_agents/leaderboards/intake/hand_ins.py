"""One hand-in: the agent in it, packed with the files that it needs, and what is left over."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from jollycat_agents.leaderboards.intake import finding
from jollycat_agents.leaderboards.intake.file_trees import Listing, Tree, members
from jollycat_agents.leaderboards.intake.finding import folder_of, mentions
from jollycat_agents.policies.loading import specs
from jollycat_agents.policies.loading.specs import FOLDER_AGENT, RUN_POLICY
from jollycat_agents.workers.packing import NO_PART, PackedAgent, pack_agent, pack_file, pack_folder
from jollycat_env.errors import UsageError

_MOST_COMPARED = 4


@dataclass(frozen=True)
class FoundAgent:
    """An agent. Its paths are those inside the hand-in."""

    path: str
    packed: PackedAgent
    sha256: dict[str, str]


@dataclass(frozen=True)
class OpenedHandIn:
    agents: list[FoundAgent]
    passed_over: list[str]
    problem: str = ""  # why there is no agent


def open_hand_in(
    folder: Path | dict[str, Tree], *, loose: bool = False, several: bool = False
) -> OpenedHandIn:
    """It must hold one agent, unless `several` are allowed.

    The first release ranked `loose` files each by itself. Such an agent travels alone, and so
    keeps its digest, unless it names a file beside it.
    """
    if isinstance(folder, Path) and (whole := _agent_folder(folder)):
        return whole
    listing, agents, problem = Listing(), [], ""
    try:
        listing.add(folder)
    except UsageError as error:
        return OpenedHandIn([], [], str(error))
    try:
        agents = _agents(listing, loose, several)
    except UsageError as error:
        problem = str(error)
    used = {path for agent in agents for path in agent.sha256}
    covered = used | {archive[:-1] for archive in listing.archive_of.values()}
    left = [
        path
        for path in (*listing.files, *listing.skipped)
        if path not in covered and listing.archive_of.get(path, "")[:-1] not in used
    ]
    return OpenedHandIn(agents, sorted(left), problem)


def _agents(listing: Listing, loose: bool, several: bool) -> list[FoundAgent]:
    found = finding.agents_in(listing)
    if several or finding.choose(found) not in ([FOLDER_AGENT], [RUN_POLICY]):
        listing.open_archives()
        found = finding.agents_in(listing)
    found = (found if several else finding.choose(found)) or [finding.likeliest(listing)]
    if several:
        return [_pack(listing, path, loose) for path in found]
    agents = [_pack(listing, path, loose) for path in found if len(found) <= _MOST_COMPARED]
    if len({agent.packed.digest for agent in agents}) != 1:  # a zipped copy is the same agent
        raise UsageError(f"{finding.SEVERAL}. Found: {finding.in_short(found)}")
    return agents[:1]


def holds_agent(name: str, member: Tree) -> bool:
    with suppress(UsageError):
        listing = Listing()
        listing.add({name: member})
        listing.open_archives()
        return bool(finding.agents_in(listing))
    return False


def hashes(files: dict[str, bytes]) -> dict[str, str]:
    return {path: hashlib.sha256(files[path]).hexdigest() for path in sorted(files)}


def _agent_folder(folder: Path) -> OpenedHandIn | None:
    """A folder that is a spec goes whole, unless its `agent.py` can have no policy."""
    with suppress(UsageError, OSError):
        if specs.is_agent_folder(folder):
            packed = pack_agent(folder, "")
            files = packed.own_files
            path = FOLDER_AGENT if packed.is_code else RUN_POLICY
            if not packed.is_code or finding.may_have_policy(finding.as_text(files[path])):
                left = [f"{name}/" for name in members(folder) if name in NO_PART]
                return OpenedHandIn([FoundAgent(path, packed, hashes(files))], left)
    return None


def _pack(listing: Listing, path: str, loose: bool) -> FoundAgent:
    root, name, code = folder_of(path), PurePosixPath(path).name, finding.source(listing, path)
    archive = listing.archive_of[path]
    around = [other for other in listing.files if listing.archive_of[other] == archive]
    beside = [other for other in around if other.startswith(root) and other != path]
    is_spec = name in (FOLDER_AGENT, RUN_POLICY)
    if _reaches_out(code, beside, (other for other in around if not other.startswith(root))):
        root, beside = archive, [other for other in around if other != path]
    elif _needs_nothing(code, beside) if loose and not root else not (is_spec or (code and beside)):
        content = listing.files[path].read()
        return FoundAgent(path, pack_file("", name, content), hashes({path: content}))
    files = {other: listing.files[other].read() for other in (path, *beside)}
    inside = {other.removeprefix(root): content for other, content in files.items()}
    if loose:
        inside = {finding.COPY_NUMBER.sub("", key): inside[key] for key in sorted(inside)} | inside
    return FoundAgent(path, pack_folder("", inside, path.removeprefix(root)), hashes(files))


def _needs_nothing(code: str, beside: Iterable[str]) -> bool:
    return not any(
        mentions(code, other) or mentions(code, f"{other.partition('/')[0]}.py") for other in beside
    )


def _reaches_out(code: str, beside: list[str], outside: Iterable[str]) -> bool:
    """Whether it names a file that lies outside its own folder, as `../models/best.npz` does."""
    near = {PurePosixPath(path).name for path in beside}
    return bool(code) and any(
        PurePosixPath(path).name not in near
        and not path.lower().endswith(".py")
        and PurePosixPath(path).name in code
        and mentions(code, path)
        for path in outside
    )
