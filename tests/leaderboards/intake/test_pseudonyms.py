"""`--names`: its file as spreadsheets save it, and that no real name gets out."""

import unicodedata

import pytest

from jollycat_agents import leaderboard
from jollycat_agents.leaderboards.intake.entries import gather
from jollycat_agents.leaderboards.intake.names_file import read_names
from jollycat_env.rules import Rules
from tests.leaderboards.classes import WEIGHTS, write

EVA = unicodedata.normalize("NFD", "Éva Öst_1001_assignsubmission_file_")
BO = "bergbo_2002_9_w.safetensors"
CLASS = {f"{EVA}/w.safetensors": WEIGHTS, BO: WEIGHTS}
QUICK = {"games": 8, "gain": False, "workers": 1, "seed": 1}


def labels(tmp_path, content, files=CLASS):
    write(tmp_path, {"names.csv": content})
    entries = gather([write(tmp_path / "class", files)], Rules()).entries
    return read_names(tmp_path / "names.csv", entries)


@pytest.mark.parametrize(
    "content",
    [
        "Éva Öst,Red Fox\nbergbo,Owl",
        "Red Fox,éva  öst \n\n,\nOwl,BERGBO\n",
        "sep=;\r\nHomework 3, spring;\r\nWho;Shown as\r\nÉva Öst;Red Fox\r\n2002;Owl\r\n",
        "sep=,\nWho,Grade,Label\n1001,1,Red Fox\n2002,2,Owl",
        "Homework 3\nLast, first;Who;Label\nÖst, É;Éva Öst;Red Fox\nBerg, B;2002;Owl",
        f"hand-in\tlabel\n{EVA}/\tRed Fox\n{BO}\tOwl\n".encode("utf-16"),
        '\ufeffIdentifier,Name,Pseudonym\nParticipant 1001,"Ö, É",Red Fox\nParticipant 2002,B,Owl',
    ],
)
def test_the_file_is_read_as_spreadsheets_save_it(tmp_path, content):
    assert labels(tmp_path, content) == {EVA: "Red Fox", BO: "Owl"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs two columns"),
        ("bergbo,Лиса".encode("cp1251"), "save it as UTF-8"),
        ("Лиса,bergbo".encode("utf-16-le"), "save it as UTF-8"),
        ("Ann,Owl", "no cell names a hand-in"),
        ("bergbo", "needs two columns"),
        ("bergbo,Bo Berg,Owl", "a column with the heading label"),
        ("bergbo,Owl\n1001,Owl", "line 2: another entry already has the label Owl"),
        ("bergbo,B\u00e4r\n1001,Ba\u0308r", "line 2: another entry already has the label"),
        ("bergbo,Owl\n2002,Fox", "line 2: .* already has the label Owl"),
        ("bergbo," + "x" * 101, "at most 100 characters"),
        ("Identifier,Full name\nParticipant 1001,Éva Öst", "line 2: the label Éva Öst is a name"),
        ("1001;Ost, Eva", "the label Ost, Eva is a name in the export"),
        ("1001,eva.ost@example.org", "is a name in the export"),
        ("1001,Éva Maria Öst", "is a name in the export"),
        ("2002,Bo J. Berg", "is a name in the export"),
        ("2002,Bo Berg", "the label Bo Berg is a name in the export"),
        ("Who,Label\n1001,Owl\n2002,Al Li", "the label Al Li is a name in the export"),
        ("Id,Name,Label\n1001,bergbo,Owl", "line 2: bergbo is bergbo_.*, but 1001 is "),
        ("Id,Name,Label\n1001,,Owl\n9,bergbo,Fox", "line 3: bergbo is .*, but 9 is no hand-in"),
        ("Al Li,Owl", "line 1: Al Li could be Al Li_1_.* or Al Li_2_"),
    ],
)
def test_a_file_that_leaves_doubt_is_refused(tmp_path, content, cause):
    twins = {f"Al Li_{number}_assignsubmission_file_/": "" for number in (1, 2)}
    with pytest.raises(ValueError, match=rf"--names .*names\.csv: .*{cause}"):
        labels(tmp_path, content, CLASS | twins)


@pytest.mark.parametrize("typed", ["Jo-An O'Neil", "Jo\u2013An O\u2019Neil"])
def test_an_apostrophe_or_a_dash_matches_however_it_is_typed(tmp_path, typed):
    name = "Jo-An ONeil_1_assignsubmission_file"
    assert labels(tmp_path, f"{typed},Owl", {f"{name}/": ""}) == {name: "Owl"}


@pytest.mark.filterwarnings("ignore:--names lacks")
def test_only_asking_for_the_real_names_publishes_them(tmp_path, jollycat):
    folder, out = write(tmp_path / "class", CLASS), tmp_path / "board"
    names = write(tmp_path, {"names.csv": "1001,Red Fox\nGone Away,Owl\n"}) / "names.csv"

    def shown(**flags):
        board = leaderboard(folder, "keep", out=out, **QUICK, **flags)
        assert ("bergbo" in (out / "index.html").read_text()) != board.pseudonymous
        return {entry.label for entry in board.entries}

    with pytest.warns(UserWarning, match="--names") as said:
        assert shown(names=names) == {"Red Fox", "Unlisted 1", "keep"}
    assert "no hand-in: Gone Away" in str(said[0].message)
    assert f"{BO} is shown as Unlisted 1" in str(said[1].message)
    names.write_text("1001,Red Fox\n2002,Owl\n")
    assert shown() == shown(overwrite=True) == {"Red Fox", "Owl", "keep"}

    names.unlink()
    assert "no such file" in jollycat("leaderboard", folder, "--out", out).mistake
    assert "CSV file" in jollycat("leaderboard", folder, "--out", out, "--names", "").mistake
    (tmp_path / "board.private/games.sqlite").write_text("damaged")
    with pytest.raises(ValueError, match="--no-names"):
        shown(overwrite=True)
    assert "bergbo" in shown(overwrite=True, names=False)
