"""The files of a benchmark."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from jollycat_agents.benchmarking.report import records
from jollycat_agents.benchmarking.report.latex import as_latex
from jollycat_agents.benchmarking.report.tables import FigureTable, comparison, comparison_notes
from jollycat_agents.benchmarking.results import Benchmark
from jollycat_agents.printable import csv_text, markdown_text
from jollycat_agents.storage import write_atomically, write_json

FILES: tuple[str, ...] = (
    "results.json",
    "table.csv",
    "differences.csv",
    "table.md",
    "table.tex",
    "curves.png",
    "curves.pdf",
)


def write_report(folder: Path, result: Benchmark) -> None:
    from jollycat_agents.benchmarking.report.figure import picture  # Matplotlib is slow to import

    write_json(folder / "results.json", asdict(result))
    methods, pairs = records.of_methods(result), records.of_differences(result)
    write_atomically(folder / "table.csv", _as_csv(list(methods[0]), methods))
    write_atomically(folder / "differences.csv", _as_csv(records.DIFFERENCE_COLUMNS, pairs))
    tables, notes = comparison(result), comparison_notes(result)
    write_atomically(folder / "table.md", _as_markdown(tables, notes))
    write_atomically(folder / "table.tex", as_latex(tables, notes))
    for kind in ("png", "pdf"):
        write_atomically(folder / f"curves.{kind}", picture(result, kind))


def _as_csv(columns: Sequence[str], rows: Sequence[records.Record]) -> str:
    return csv_text([columns, *(row.values() for row in rows)])


def _as_markdown(tables: Sequence[FigureTable], notes: Sequence[str]) -> str:
    text = ""
    for table in tables:
        rule = ["---:" if k in table.figures else "---" for k in range(len(table.headings))]
        rows = [
            [cell if k in table.figures else markdown_text(cell) for k, cell in enumerate(row)]
            for row in table.rows
        ]
        text += "".join(f"| {' | '.join(row)} |\n" for row in (table.headings, rule, *rows)) + "\n"
    return text + "".join(f"- {markdown_text(note)}\n" for note in notes)
