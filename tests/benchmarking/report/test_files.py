import csv
import json
import re
from dataclasses import fields

import matplotlib
import pytest

from jollycat_agents.benchmarking.report.write import FILES, write_report
from jollycat_agents.benchmarking.results import Benchmark
from tests.made_up_benchmarks import AWKWARD, awkward


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_report(folder, awkward())
    return folder


def text_of(path):
    return path.read_text(encoding="utf-8-sig")


def test_the_files_are_those_that_are_named(report):
    assert sorted(path.name for path in report.iterdir()) == sorted(FILES)


def test_a_second_report_has_the_same_bytes_whatever_the_style(report, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    with matplotlib.rc_context({"font.size": 20, "savefig.transparent": True, "text.usetex": True}):
        write_report(tmp_path, awkward())
    for name in FILES:
        assert (tmp_path / name).read_bytes() == (report / name).read_bytes(), name


def test_the_pdf_embeds_truetype_fonts_only(report):
    pdf = (report / "curves.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert set(re.findall(rb"/BaseFont /\w+\+(\S+)", pdf)) == {b"DejaVuSans"}


def test_the_json_has_every_field_and_the_names_as_given(report):
    content = json.loads(text_of(report / "results.json"))
    assert list(content) == [field.name for field in fields(Benchmark)]
    assert list(content["methods"]) == AWKWARD
    assert content["methods"]["_private"]["curve"][0]["gain"]["value"] == pytest.approx(0.306)


def test_the_csv_has_numbers_and_no_formula(report):
    rows = list(csv.DictReader(text_of(report / "table.csv").splitlines()))
    assert [row["baseline"] for row in rows] == ["False"] * 6 + ["True"] * 10
    assert rows[4]["method"] == "'=1+1"
    first = awkward().methods[AWKWARD[0]]
    written = [float(rows[0][name]) for name in ("gain", "gain_low", "gain_high", "win_rate")]
    assert written == [first.gain, *first.gain_ci95, first.win_rate]
    pair = list(csv.DictReader(text_of(report / "differences.csv").splitlines()))[3]
    assert (pair["a"], pair["verdict"]) == ("'=1+1", "'=1+1 is better")
    assert (pair["difference"], pair["difference_low"]) == ("-0.012", "-0.02")


def test_names_stay_text_in_markdown(report):
    lines = text_of(report / "table.md").splitlines()
    assert lines[2].startswith(r"| \$x\^2\$ \& 50% \#1 | 3 | 1,280,000 | 0.39 (0.29 to 0.49) |")
    assert lines[7].startswith(r"| \[a\]\|&lt;b\>\*--\\x1b\[31m |")
    assert r"- \_private failed." in lines


def test_names_stay_text_in_latex(report):
    tex = text_of(report / "table.tex")
    for cell in (
        r"\$x\textasciicircum{}2\$ \& 50\% \#1 & 3 &",
        r"back\textbackslash{}slash\{\textasciitilde{}\} &",
        r"\jollycatchar{策}{7B56}\jollycatchar{略}{7565} $\lambda$=0.9",
        r"{[}a]\textbar{}\textless{}b\textgreater{}{*}-{}-{}\textbackslash{}x1b",
        r"$-$1.20 ($-$2.00 to $-$0.40)",
        r"Win rate (\%)",
        r"\_private failed.\par",
    ):
        assert cell in tex
    assert r"\def\jollycatchar" in tex
