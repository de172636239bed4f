"""Each platform's export: one entry for each sender, with the latest attempt."""

import pytest

from jollycat_agents import UsageError
from jollycat_agents.leaderboards.intake.entries import gather
from jollycat_agents.leaderboards.intake.labels import own_labels
from jollycat_agents.leaderboards.intake.names_file import read_names
from jollycat_env.rules import Rules
from tests.leaderboards.classes import AGENT, RAISES, WEIGHTS, tarred, write, zipped

A, B, C = (f"{AGENT}# {letter}\n" for letter in "abc")
MOODLE = "assignsubmission_file"
CLUTTER = (".DS_Store", "Thumbs.db", ".idea/workspace.xml")
BLACKBOARD = {
    "HW_3_j_li_attempt_2025-03-01-10-00-00_agent.py": RAISES,
    "HW_3_j_li_attempt_2025-03-01-10-00-00.txt": "Name: Jo Li (j_li)\n",
    "HW_3_j_li_attempt_2025-03-04-09-00-00_mine.py": A,
    "HW_3_j_li_attempt_2025-03-04-09-00-00.txt": "Name: Jo Li (j_li)\n",
    "HW_3_k_li_attempt_2025-03-02-09-00-00_hw.zip": zipped({"agent.py": B}),
}
GRADESCOPE = {
    "submission_9/agent.py": RAISES,
    "submission_11/agent.py": A,
    "submission_12/agent.py": B,
    "submission_metadata.yml": """---
submission_9:
  :submitters: &ann
  - :name: "Zo\\u00eb Able"
    :sid: '007'
  :created_at: !ruby/object:ActiveSupport::TimeWithZone {}
submission_11:
  :submitters: *ann
submission_12:
  :submitters:
  - {":name": Cy Cole, ":email": cy@example.org}
  - {":name": Bo Berg, ":sid": }
""",
}
TEAMS = {
    f"Red-Team-Ada Abel_1001_{MOODLE}_/agent.py": A,
    f"Red-Team-Anne-Marie Li_1002_{MOODLE}_/agent.py": A,
    f"Red-Crew-Bo Berg_1003_{MOODLE}_/agent.py": B,
    f"Team 3-Cy Cole_1004_{MOODLE}_/agent.py": A,
}
EXPORTS = {
    "Moodle, in loose files": (
        {
            f"Ada Abel_1_{MOODLE}_agent.py": A,
            f"Ada Abel_1_{MOODLE}_notes.txt": "",
            "Ada Abel_1_assignsubmission_onlinetext_onlinetext.html": "",
            "Bo Berg_2_assignsubmission_onlinetext_onlinetext.html": "",
        },
        {"Ada Abel": A, "Bo Berg": None},
    ),
    "Moodle 4.0 teams": (TEAMS, {"Red-Team": A, "Red-Crew": B, "Team 3": A}),
    "Moodle 4.0 teams, once a file manager has shown one": (
        TEAMS | {f"Red-Team-Ada Abel_1001_{MOODLE}_/{name}": "" for name in CLUTTER},
        {"Red-Team": A, "Red-Crew": B, "Team 3": A},
    ),
    "Moodle 4.1 teams": (
        {
            f"Team-1_5_{MOODLE}/agent.py": A,
            f"Team-2_6_{MOODLE}/agent.py": A,
            f"Ada Abel_5_{MOODLE}/agent.py": B,
            f"Default group_{MOODLE}/agent.py": C,
        },
        {"Team-1": A, "Team-2": A, "Ada Abel": B, "Default group": C},
    ),
    "Moodle, with hyphens in people's names": (
        {f"{who}_{k}_{MOODLE}/agent.py": A for k, who in enumerate(["An-A", "An-B", "Cy"])},
        {"An-A": A, "An-B": A, "Cy": A},
    ),
    "Canvas": (
        {
            "abelada_LATE_1001_5001_agent-7.py": A,
            "abelada_LATE_1001_5002_baseline.py": RAISES,
            "team_2_1002_5003_agent.py": B,
            "team_2_1002_5004_baseline.py": RAISES,
            "team_3_LATE_1003_5005_hw.tar-1.gz": tarred({"agent.py": C}),
            "cy_1004_text.html": "",
            "di_1005_5006_agent.py": A,
            "di_1005_5007_agent-1.py": B,
            "emailed.py": C,
            "grades.xlsx": "",
        },
        {"abelada": A, "team_2": B, "team_3": C, "cy": None, "di": None, "emailed.py": C},
    ),
    "Canvas, anonymous": (
        {"anon_aB3dE_5001_agent.py": A, "anon_aB3dE_5002_b.py": "", "LATE_anon_12345_5003_c.py": B},
        {"anon_aB3dE": A, "anon_12345": B},
    ),
    "Blackboard": (BLACKBOARD, {"j_li": A, "k_li": B}),
    "Brightspace": (
        {
            "111-900 - Ann Able - Mar 9, 2025 1100 AM/agent.py": RAISES,
            "111-900 - Ann Able - Mar 10, 2025 1259 PM/agent.py": RAISES,
            "111-900 - Ann Able - Mar 10, 2025 110 PM/agent.py": A,
            "112-900 - Team 1 - Bo Berg - 30 March 2025 900 AM - agent.py": RAISES,
            "112-900 - Team 1 - Cy Cole - 1 April 2025 900 AM - agent.py": B,
            "113-900 - Di Dunn - 1 mars 2025 0900/agent.py": C,
            "114-900 - Ed Eng - 1 mars 2025 0900/agent.py": A,
            "114-900 - Ed Eng - 1 avril 2025 0900/agent.py": B,
            "index.html": "",
        },
        {"Ann Able": A, "Team 1": B, "Di Dunn": C, "Ed Eng": None},
    ),
    "Gradescope": (GRADESCOPE, {"Zoë Able": A, "Bo Berg, Cy Cole": B}),
    "GitHub Classroom": (
        {"hw3-ada/agent.py": A, "hw3-ada/.git/HEAD": "", "hw3-bo_1_2_x/src/bot.py": B},
        {"hw3-ada": A, "hw3-bo_1_2_x": B},
    ),
}

pytestmark = pytest.mark.filterwarnings("ignore:.*Not ranked")


def entries_of(folder, files):
    return gather([write(folder / "class", files)], Rules()).entries


@pytest.mark.parametrize("platform", EXPORTS)
def test_one_sender_is_one_entry_with_the_latest_attempt(tmp_path, platform):
    files, expected = EXPORTS[platform]
    files = files | {"README.md": "Homework 3"}
    write(tmp_path, {"class.zip": zipped(files), "class.tar.xz": tarred(files, "xz")})
    for given in (write(tmp_path / "class", files), *tmp_path.glob("class.*")):
        entries = gather([given], Rules()).entries
        labels = own_labels(entries)
        found = {
            labels[e.name]: e.packed and e.packed.files[agent_file(e.packed)].decode()
            for e in entries
        }
        assert found == expected


def agent_file(packed):
    path = packed.spec.path.as_posix()
    return path if path in packed.files else f"{path}/agent.py"


def test_a_latest_attempt_without_an_agent_fails_and_the_earlier_one_is_named(tmp_path):
    files = BLACKBOARD | {"HW_3_k_li_attempt_2025-03-05-09-00-00_report.pdf": ""}
    with pytest.warns(UserWarning, match="Not ranked") as said:
        _, late = entries_of(tmp_path, files)
    assert late.failure.reason.endswith("Found: report.pdf")
    assert [str(each.message).partition("Not ranked: ")[2] for each in said] == [
        "HW_3_j_li_attempt_2025-03-01-10-00-00_agent.py",
        "HW_3_k_li_attempt_2025-03-02-09-00-00_hw.zip",
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["ppo_64_1000_steps", "ppo_64_2000_steps", "ppo_128_1000_steps"],
        ["run_1_10_model", "run_1_20_model"],
        ["net_2024_11_12_a", "net_2024_11_13_b"],
        ["ann", "ben", "bot_1_2_final"],
    ],
)
def test_names_that_only_look_like_canvas_are_entries_under_those_names(tmp_path, names):
    files = {f"{name}.safetensors": WEIGHTS for name in names}
    assert own_labels(entries_of(tmp_path, files)) == {name: name for name in files}


def test_an_archives_own_name_does_not_make_it_one_entry(tmp_path):
    write(tmp_path, {"cs_101_3_all.zip": zipped({"ann.py": A, "ben.py": B})})
    assert len(gather([tmp_path / "cs_101_3_all.zip"], Rules()).entries) == 2


@pytest.mark.parametrize(
    ("files", "pattern", "who"),
    [
        ({"first/ada_1_2_agent.py": A, "late/ada_LATE_1_3_agent.py": B}, "*", "ada"),
        ({"ada_1_2_agent.py": A, "ada_1_3_old.py": B, "bo_2_4_agent.py": C}, "*", "ada"),
        ({"c/ada.zip": zipped({"agent.py": A}), "c/ada/agent.py": B, "c/bo.py": C}, "c", "c/ada"),
    ],
    ids=["two exports", "a shell's pattern", "unpacked beside its archive"],
)
def test_a_sender_who_is_given_twice_is_named(tmp_path, files, pattern, who):
    with pytest.warns(UserWarning) as said:
        gather([*sorted(write(tmp_path, files).glob(pattern)), "keep", "keep"], Rules())
    assert [str(each.message).partition(":")[0] for each in said] == [f"{who} has 2 entries"]


def test_a_few_files_of_an_export_among_plain_ones_are_refused(tmp_path):
    files = dict.fromkeys(["ann.py", "ben.py", "cy_1_2_agent.py", "cy_1_3_baseline.py"], A)
    with pytest.raises(UsageError, match="could be one sender's"):
        entries_of(tmp_path, files)


@pytest.mark.parametrize(
    ("files", "who", "real"),
    [
        (BLACKBOARD, "j_li", "Jo Li"),
        (GRADESCOPE, "007", "Zoe Able"),
        (GRADESCOPE, "cy@example.org", "Bo Berg"),
        (TEAMS, "1002", "Ada Abel"),
        (TEAMS, "Red-Team-Ada Abel", "Anne-Marie Li"),
    ],
)
def test_each_name_in_an_export_finds_its_entry_and_is_no_pseudonym(tmp_path, files, who, real):
    entries, names = entries_of(tmp_path, files), tmp_path / "names.csv"
    names.write_text(f"{who},Fox")
    assert list(read_names(names, entries).values()) == ["Fox"]
    names.write_text(f"{who},{real}")
    with pytest.raises(UsageError, match="is a name in the export"):
        read_names(names, entries)
