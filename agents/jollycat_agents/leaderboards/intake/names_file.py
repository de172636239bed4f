"""The file of `--names`: a table with a column that says whose a hand-in is, and one of labels."""

import csv
import io
import itertools
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from jollycat_agents.leaderboards.intake.archives import suffix_of
from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.intake.finding import in_short
from jollycat_env import checks
from jollycat_env.errors import UsageError

MAX_BYTES = 2**20
MAX_LABEL_LENGTH = 100
_SEPARATORS = "\t;|,"  # a comma last, since names and labels may hold one
_LABEL_HEADING = re.compile(r"(label|pseudonym|alias|nickname)s?")
_SUFFIX = re.compile(r"\.(py|safetensors|ipynb|pth?|onnx)$", re.I)

Rows = list[tuple[int, list[str]]]  # each with the number of its line


def read_names(path: Path, entries: Sequence[Entry]) -> dict[str, str]:
    """The labels of the entries that the file lists, by their names."""
    try:
        return _labels(checks.read_text(path, MAX_BYTES), entries)
    except (UsageError, csv.Error) as error:
        raise UsageError(f"--names {path}: {error}") from None


def _labels(text: str, entries: Sequence[Entry]) -> dict[str, str]:
    known = _by_key(entries)
    rows = _rows(unicodedata.normalize("NFC", text))
    columns = zip(*(cells for _, cells in rows), strict=True)
    named = [len(known.keys() & map(_key, column)) for column in columns]
    if not any(named):
        example = next((e.sender.owner if e.sender else e.titles[0] for e in entries[:1]), "")
        raise UsageError(f"no cell names a hand-in. Give each a row, such as: {example},Red Fox")
    whose = named.index(max(named))
    first = next(k for k, (_, cells) in enumerate(rows) if _key(cells[whose]) in known)
    column, heading = _label_column(rows, whose, first)
    labels: dict[str, str] = {}
    strangers = []
    real = {"".join(_words(key)) for e in entries if not e.built_in for key in _keys(e)} - {""}
    for line, cells in rows[first if heading is None else heading + 1 :]:
        found, label = known.get(_key(cells[whose]), []), cells[column]
        if _is_among(label, real):
            raise UsageError(
                f"line {line}: the label {label} is a name in the export, and would be published. "
                "Give pseudonyms, in a column with the heading label"
            )
        for cell in cells[:column] + cells[column + 1 :]:
            if (other := known.get(_key(cell))) and not set(other) & set(found):
                raise UsageError(
                    f"line {line}: {cell} is {other[0]}, but {cells[whose] or 'another cell'} is "
                    f"{found[0] if found else 'no hand-in'}: correct it, or delete a column"
                )
        if len(found) > 1:
            raise UsageError(
                f"line {line}: {cells[whose]} could be {' or '.join(found)}; write it in full"
            )
        if not found and cells[whose] and label:
            strangers.append(cells[whose])
        elif found and label:
            _add(labels, found[0], label, line)
    if strangers:
        warnings.warn(f"--names lists some with no hand-in: {in_short(strangers)}", stacklevel=2)
    return labels


def _is_among(label: str, names: set[str]) -> bool:
    """Also with the surname first, as in Canvas's `abelada`, or among other words, as in
    `Ada M. Abel` and `ada.abel@example.org`."""
    words = _words(_key(label))[:MAX_LABEL_LENGTH]
    runs = [words, *map(list, itertools.combinations(words, 2))]
    return any("".join(run[k:] + run[:k]) in names for run in runs for k in range(len(run)))


def _words(key: str) -> list[str]:
    """Without accents and punctuation."""
    letters = (c for c in unicodedata.normalize("NFD", key) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", "".join(letters))


def _add(labels: dict[str, str], name: str, label: str, line: int) -> None:
    if len(label) > MAX_LABEL_LENGTH:
        raise UsageError(f"line {line}: a label has at most {MAX_LABEL_LENGTH} characters")
    if labels.get(name, label) != label:
        raise UsageError(f"line {line}: {name} already has the label {labels[name]}")
    if name not in labels and label in labels.values():
        raise UsageError(f"line {line}: another entry already has the label {label}")
    labels[name] = label


def _label_column(rows: Rows, whose: int, first: int) -> tuple[int, int | None]:
    """Its number, and the row of its heading if it has one. A guess could publish real names."""
    for row, (_, cells) in enumerate(rows[:first]):
        for column, cell in enumerate(cells):
            if column != whose and _LABEL_HEADING.fullmatch(_key(cell)):
                return column, row
    filled = {k for _, cells in rows[first:] for k, cell in enumerate(cells) if cell} - {whose}
    if len(filled) != 1:
        raise UsageError(
            "it needs two columns, the hand-in and its label, or a column with the heading label"
        )
    return filled.pop(), None


def _separator(text: str) -> str:
    lines = [line for line in text.split("\n") if not line.startswith("sep=")]  # Excel's own line
    table = [line for line in lines if set(line) & set(_SEPARATORS)]  # no title or note
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff("\n".join(table[:50]), _SEPARATORS).delimiter
    except csv.Error:
        raise UsageError(
            "it needs two columns or more, with as many commas, semicolons or tabs in each row"
        ) from None


def _rows(text: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=_separator(text), skipinitialspace=True)
    rows = [(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    width = max((len(cells) for _, cells in rows), default=0)
    if width * len(rows) > 4 * MAX_BYTES:
        raise UsageError(f"it has {len(rows):,} rows of up to {width:,} cells, which is too many")
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _by_key(entries: Sequence[Entry]) -> dict[str, list[str]]:
    """An entry goes by its name, and by any shorter one that is not another's name."""
    known = defaultdict(list)
    for entry in entries:
        for key in _keys(entry):
            known[key].append(entry.name)
    for key, names in known.items():
        names[:] = [name for name in names if _key(name) == key] or names
    return dict(known)


def _keys(entry: Entry) -> set[str]:
    stems = [_SUFFIX.sub("", title.removesuffix(suffix_of(title))) for title in entry.titles]
    whose = (sender.owner, sender.number, *sender.also) if (sender := entry.sender) else ()
    return {_key(title) for title in (entry.name, *entry.titles, *stems, *whose)} - {""}


def _key(cell: str) -> str:
    """macOS spells accents in another way than a spreadsheet does, and Moodle drops apostrophes."""
    key = " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip("/\\")
    key = re.sub("[\u2010-\u2015]", "-", re.sub("['`\u2018\u2019\u02bc]", "", key))
    return re.sub(r"^participant (?=\d+$)", "", key)  # as Moodle's grading worksheet has it
