"""Tables for `\\input` in a LaTeX document that loads booktabs."""

import re
from collections.abc import Sequence

from jollycat_agents.benchmarking.report.tables import MISSING, FigureTable
from jollycat_agents.printable import printable

_LONGEST_LINE = 18
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega"
)
_SIGNS = {
    **{sign: rf"\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[*"},  # else an argument of the last row's end
    **{sign: f"{sign}{{}}" for sign in "-'"},  # else two make a ligature
    **{chr(0x3B1 + k): rf"$\{name}$" for k, name in enumerate(_GREEK.split()) if name != "o"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "§": r"$\mathsection$",
    "¶": r"$\mathparagraph$",
    "‖": r"$\|$",
}
_START = r"""% Needs booktabs. \input it in a table, or in a table* across two columns.
\begingroup\footnotesize\centering\setlength{\tabcolsep}{4pt}
% With graphicx, a table that is wider than the line is scaled to fit.
\def\jollycatfit#1{\sbox0{#1}\ifdefined\resizebox\ifdim\wd0>\linewidth
  \sbox0{\resizebox{\linewidth}{!}{#1}}\fi\fi\usebox0\par\medskip}
"""
_CHARACTER = r"""% pdfLaTeX stops at a character that it lacks, so there its code point is shown.
\def\jollycatchar#1#2{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}\endcsname
  {\fontencoding{T1}\selectfont#1}\else[U+#2]\fi\fi}
"""


def as_latex(tables: Sequence[FigureTable], notes: Sequence[str]) -> str:
    body = "".join(map(_tabular, tables)) + "\\raggedright\n"
    body += "".join(f"{_text(note)}\\par\n" for note in notes)
    return _START + _CHARACTER * (not body.isascii()) + body + "\\endgroup\n"


def _tabular(table: FigureTable) -> str:
    def line(cells: Sequence[str]) -> str:
        shown = (_figure(x) if k in table.figures else _wrapped(x) for k, x in enumerate(cells))
        return " & ".join(shown) + r" \\"

    columns = "".join("r" if k in table.figures else "l" for k in range(len(table.headings)))
    lines = [rf"\jollycatfit{{\begin{{tabular}}{{{columns}}}", r"\toprule"]
    lines += [line(table.headings), r"\midrule"]
    lines += [*map(line, table.rows), r"\bottomrule", r"\end{tabular}}"]
    return "\n".join(lines) + "\n"


def _figure(cell: str) -> str:
    return "--" if cell == MISSING else re.sub(r"-(?=\d)", "$-$", cell).replace("%", r"\%")


def _wrapped(cell: str) -> str:
    """A long name or verdict takes several lines, so that the table stays on the page."""
    if len(cell) <= _LONGEST_LINE:
        return _text(cell)
    return rf"\parbox[t]{{9em}}{{\raggedright {_text(cell)}\strut}}"


def _text(text: str) -> str:
    return "".join(
        _SIGNS.get(c, c if c.isascii() else rf"\jollycatchar{{{c}}}{{{ord(c):04X}}}")
        for c in printable(text)
    )
