"""From the specs that an organiser gives to a list of named entries."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jollycat_agents.policies.loading import specs
from jollycat_agents.policies.loading.specs import AgentLike
from jollycat_agents.workers.limits import Failure
from jollycat_agents.workers.parcel import Parcel, parcel_of
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

MAX_ENTRIES = 500
MAX_TOTAL_BYTES = 2**30
_NOT_ENTRIES = ("__pycache__", "__macosx", "thumbs.db", "desktop.ini", "license", "readme")
_NOTES = (".md", ".txt", ".rst", ".toml")


@dataclass(frozen=True)
class Entry:
    name: str
    parcel: Parcel | None
    failure: Failure | None = None  # why there is no parcel


def gather(given: Sequence[AgentLike], rules: Rules, out: Path | None = None) -> list[Entry]:
    """A spec that names nothing is the organiser's mistake, and raises. A bad file only fails."""
    found = [pair for spec in given for pair in _expand(spec, rules, out)]
    if not 0 < len(found) <= MAX_ENTRIES:
        raise UsageError(f"a board takes 1 to {MAX_ENTRIES} entries, not {len(found):,}")
    entries: dict[str, Entry] = {}
    size = 0
    for typed, agent in found:
        name = specs.unused_name(typed, entries)
        try:
            parcel = parcel_of(agent, name)
        except (UsageError, OSError) as error:
            entries[name] = Entry(name, None, Failure("invalid", str(error)))
            continue
        entries[name] = Entry(name, parcel)
        if (size := size + sum(map(len, parcel.files.values()))) > MAX_TOTAL_BYTES:
            raise UsageError(
                f"with {name}, the entries pass {MAX_TOTAL_BYTES // 2**20:,} MB in all"
            )
    return list(entries.values())


def _expand(agent: AgentLike, rules: Rules, out: Path | None) -> Iterator[tuple[str, AgentLike]]:
    if isinstance(agent, Mapping):
        for name, member in agent.items():
            if not isinstance(name, str) or not name.strip():
                raise UsageError(f"an entry's name must be text, not {brief(name)}")
            found = list(_expand(member, rules, out))
            yield name, found[0][1] if len(found) == 1 else member
        return
    folder = None
    if isinstance(agent, str | os.PathLike):
        with specs.naming(agent):
            spec = specs.parse_spec(agent)
            if spec.path is None:
                specs.build(spec, rules)
            elif spec.path.is_dir() and not specs.is_agent_folder(spec.path):
                folder = spec.path
            if spec.path and out:
                here, there = (Path(os.path.realpath(path)) for path in (spec.path, out))
                if here == there or (folder is None and here in there.parents):
                    raise UsageError(f"--out {out} would put the board's files among its own")
    if folder is None:
        yield specs.name_of(agent), agent
        return
    members = [path for path in sorted(folder.iterdir()) if _is_entry(path, out)]
    if not members:
        raise UsageError(f"the folder {folder} holds no entries")
    yield from ((path.name, path) for path in members)


def _is_entry(path: Path, out: Path | None) -> bool:
    name = path.name.lower()
    if name.startswith(".") or name in _NOT_ENTRIES or (name.endswith(_NOTES) and path.is_file()):
        return False
    return out is None or os.path.realpath(path) != os.path.realpath(out)
