"""The entries of a command that reproduces a board, in a form that may be published."""

import os
from pathlib import Path

from jollycat_agents.leaderboards.intake.archives import suffix_of
from jollycat_agents.leaderboards.intake.entries import Intake
from jollycat_agents.policies.loading import specs


def sources(intake: Intake, pseudonymous: bool) -> tuple[str, ...] | None:
    """A class may lie anywhere, under any name: the command is run from the folder that holds it.

    The path of a single entry is its name, from which line-ups are drawn. If that cannot be shown,
    no command gives the same board. If it can, the command is run from where the board's was.
    """
    given = [each for each in intake.given if isinstance(each, str | os.PathLike)]
    if len(given) < len(intake.given):
        return None
    typed = list(map(specs.name_of, given))
    paths = {specs.name_of(each): path for each in given if (path := specs.parse_spec(each).path)}
    singles = [path for word, path in paths.items() if word not in intake.classes]
    if any(pseudonymous or path.is_absolute() for path in singles):
        return None
    whole = {word: Path(os.path.abspath(paths[word])) for word in intake.classes}
    are_together = not singles and len({path.parent for path in whole.values()}) == 1
    words = {}
    for number, (word, path) in enumerate(whole.items(), 1):
        if pseudonymous:
            name = "class" + f"-{number}" * (len(whole) > 1)
            name += suffix_of(path.name).lower() * path.is_file()
        elif are_together or paths[word].is_absolute():
            name = "./" * path.name.startswith(("-", "~")) + path.name
        else:
            continue
        words[word] = name + "/" * path.is_dir()
    shown = tuple(words.get(word, word) for word in typed)
    return shown if len(set(shown)) == len(set(typed)) else None
