"""What people see each entry called."""

import itertools
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.intake.finding import in_short


def own_labels(entries: Sequence[Entry]) -> dict[str, str]:
    """By name, each entry's shortest title that no other has."""
    left = {e.name: [*([e.sender.owner] if e.sender else []), *e.titles] for e in entries}
    while True:
        counts = Counter(titles[0] for titles in left.values())
        shared = [titles for titles in left.values() if counts[titles[0]] > 1 and titles[1:]]
        if not shared:
            break
        for titles in shared:
            del titles[0]
    return _numbered({name: left[name][0] for name in sorted(left)}, ())


def given_labels(entries: Sequence[Entry], listed: dict[str, str]) -> dict[str, str]:
    """The organiser's labels. An entry without one gets a number, which tells nothing of whose
    it is."""
    rest = [entry for entry in entries if entry.name not in listed]
    ours = {entry.name: entry.built_in for entry in rest if entry.built_in}
    labels = listed | _numbered(dict(sorted(ours.items())), listed.values())
    unlisted = [entry for entry in rest if not entry.built_in]
    unlisted.sort(key=lambda entry: (entry.packed.digest if entry.packed else "~", entry.name))
    taken = set(labels.values())
    free = (label for k in itertools.count(1) if (label := f"Unlisted {k}") not in taken)
    labels |= {entry.name: label for entry, label in zip(unlisted, free, strict=False)}
    if unlisted:
        shown = [f"{entry.name} is shown as {labels[entry.name]}" for entry in unlisted]
        warnings.warn(f"--names lacks some entries: {in_short(shown)}", stacklevel=2)
    return labels


def _numbered(wanted: dict[str, str], taken: Iterable[str]) -> dict[str, str]:
    labels, used, spoken_for = {}, set(taken), set(wanted.values())
    for name, label in wanted.items():
        numbered = (f"{label} ({copy})" for copy in itertools.count(2))
        if label in used:
            label = next(free for free in numbered if free not in used | spoken_for)
        labels[name] = label
        used.add(label)
    return labels
