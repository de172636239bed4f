"""Reading a class: who is an entry, what is passed over, and what each is called."""

import base64
import gzip
import hashlib
import json
import re
import warnings
from uuid import UUID

import numpy as np
import pytest
import torch

from jollycat_agents import UsageError, leaderboard, load_policy
from jollycat_agents.leaderboards.intake.entries import NOT_RANKED, gather
from jollycat_agents.leaderboards.intake.labels import own_labels
from jollycat_agents.leaderboards.intake.sources import sources
from jollycat_agents.leaderboards.play.reasons import nameless_reason
from jollycat_agents.workers.packing import pack_agent
from jollycat_env.rules import Rules
from tests.leaderboards.classes import (
    AGENT,
    PARTS,
    RAISES,
    SAMPLES,
    WEIGHTS,
    WITH_PARTS,
    export,
    tarred,
    within,
    write,
    zipped,
)

QUICK = {"games": 8, "head_to_head": 0, "gain": False, "workers": 1, "seed": 1}
RUN = {"policy.safetensors": WEIGHTS, "resume.safetensors": "?", "checkpoints/1.safetensors": "?"}

pytestmark = pytest.mark.filterwarnings("ignore:.*Not ranked")


def read(*given, **options):
    return gather(given, Rules(), **options)


def contents(field):
    return [(e.name, e.packed and e.packed.digest, e.failure) for e in field.entries]


def published(page):
    """With its downloads unpacked."""
    text, downloads = re.subn(
        r'data-packed="(.+?)"',
        lambda found: gzip.decompress(base64.b64decode(found[1])).decode(),
        page.read_text(),
    )
    assert downloads == 2
    return text


def test_every_working_agent_of_a_class_ranks_and_check_agrees(tmp_path, jollycat):
    files, fates = export()
    folder = write(tmp_path / "class", files)
    (tmp_path / "names.csv").write_text("".join(f"{who},P{k}\n" for k, who in enumerate(fates)))
    board = leaderboard(folder, out=tmp_path / "board", names=tmp_path / "names.csv", **QUICK)
    ran = jollycat("check", folder, "--games", 4, "--no-gain", "--json")
    checked = {entry["name"]: entry for entry in json.loads(ran.out)["entries"]}
    assert (ran.status, len(fates), len(board.entries)) == (2, 41, 41)
    assert "12 of the 41 hand-ins" in ran.err
    for entry in board.entries:
        same = checked[entry.name]
        assert [same[key] for key in ("status", "reason", "hash", "sha256")] == [
            entry.status,
            entry.reason,
            entry.hash,
            entry.sha256,
        ]
        assert entry.label == f"P{list(fates).index(same['label'])}"
        status, words = fates[same["label"]]
        assert (entry.status, entry.rank is None) == (status, status != "ok"), entry.reason
        assert words in (entry.reason or "")
        assert "entry/" not in (entry.reason or "")

    page = published(tmp_path / "board" / "index.html")
    assert "it raised KeyError (line 2)" in page
    telling = [*fates, "Zygmunt", "Zed, 4711", "assignsubmission", "my_agent", "hw3", str(tmp_path)]
    assert [word for word in telling if word in page] == []


def test_each_file_of_a_class_is_in_an_entry_or_is_listed(tmp_path):
    files, _ = export()
    field = read(write(tmp_path / "class", files))
    sums = {digest for entry in field.entries for digest in entry.sha256.values()}
    listed = tuple(
        path.removeprefix("class/").removesuffix(NOT_RANKED) for path in field.passed_over
    )
    for name in files:
        if not name.startswith(listed) and not name.lower().endswith((".zip", "/")):
            assert hashlib.sha256((tmp_path / "class" / name).read_bytes()).hexdigest() in sums
    assert {"README.md", "hw3-fjord/venv/"} < set(listed)
    assert "Gus Gray_1007_assignsubmission_file_/submission.zip/__MACOSX/" in listed
    (ida,) = (entry for entry in field.entries if entry.name.startswith("Ida"))
    assert ida.sha256["hw3.zip/hw3/limit.txt"] == hashlib.sha256(b"3").hexdigest()


@pytest.mark.parametrize("wrapper", ["", "export/", "export/hw3/"])
def test_a_class_is_the_same_as_a_folder_a_zip_and_a_tar(tmp_path, wrapper):
    files, _ = export()
    wrapped = {wrapper + name: content for name, content in files.items()}
    write(tmp_path, {"class.zip": zipped(wrapped), "in/class.tar.gz": tarred(wrapped)})
    expected = contents(read(write(tmp_path / "plain", files)))
    assert contents(read(tmp_path / "class.zip")) == expected
    assert (
        contents(read(tmp_path / "in/class.tar.gz")) == contents(read(tmp_path / "in")) == expected
    )
    assert contents(read(write(tmp_path / "wrapped", wrapped))) == expected


def test_what_was_an_entry_in_a_release_keeps_its_name(tmp_path):
    entries = {"a.py": AGENT, "model.zip": (SAMPLES / "sb3_ppo.zip").read_bytes()}
    folders = {"run/policy.safetensors": WEIGHTS, "team/agent.py": AGENT, "team/.hidden": "x"}
    folder = write(tmp_path / "all", entries | folders)
    names = sorted([*entries, "run", "team"])
    assert contents(read(folder)) == [(n, pack_agent(folder / n, n).digest, None) for n in names]

    students = [f"{who}_1_assignsubmission_file_" for who in ("Ada", "Bo")] + ["cy"]
    for student in students:
        write(tmp_path / student, {"solution.py": AGENT, "notes.md": ""})
    field = read(*(tmp_path / student for student in students), folder / "a.py", "keep", "keep")
    assert own_labels(field.entries) == {
        "solution.py": "Ada",
        "solution.py#2": "Bo",
        "solution.py#3": "solution.py",
        str(folder / "a.py"): "a.py",
        "keep": "keep",
        "keep#2": "keep (2)",
    }


def test_namesakes_are_told_apart(tmp_path):
    moodle = {f"Al Li_{number}_assignsubmission_file_/a.py": AGENT for number in (1, 2)}
    write(tmp_path, within("class", moodle | {"odds/agent.py": AGENT}))
    write(tmp_path, {"ann/bot.py": AGENT, "ben/bot.py": AGENT})
    field = read(tmp_path / "class", tmp_path / "ann", tmp_path / "ben" / "bot.py", "odds")
    assert sorted(own_labels(field.entries).values()) == [
        "Al Li_1_assignsubmission_file_",
        "Al Li_2_assignsubmission_file_",
        "ann/bot.py",
        "ben/bot.py",
        "class/odds",
        "odds",
    ]
    assert [entry.built_in for entry in field.entries] == [None] * 5 + ["odds"]


@pytest.mark.parametrize(
    "files",
    [
        {"agent.py": AGENT, "ann/agent.py": AGENT, "ben.py": AGENT},
        {"agent.py": AGENT, "ann_1_2_agent.py": AGENT, "ben_3_4_agent.py": AGENT},
    ],
)
def test_what_could_be_a_class_or_an_entry_is_refused_and_a_flag_settles_it(tmp_path, files):
    write(tmp_path, within("all", files) | {"all.zip": zipped(within("all", files))})
    for given in (tmp_path / "all", tmp_path / "all.zip"):
        with pytest.raises(UsageError, match="--folders classes or --folders entries"):
            read(given)
        assert len(read(given, folders="entries").entries) == 1
        assert len(read(given, folders="classes").entries) == 3


@pytest.mark.parametrize(
    "files",
    [
        {"mine.py": AGENT, "log_2024_05_01.txt": "", "log_2024_11_12.txt": ""},
        {"mine.py": AGENT, "net_2024_11_12.pt": "", "net_2024_11_13.pt": ""},
        {"mine.py": AGENT, "best.safetensors": WEIGHTS},
        {"agent.py": AGENT, "v1.py": RAISES, "v2.py": RAISES},
        RUN,
    ],
)
def test_an_entrants_own_folder_is_no_class(tmp_path, files):
    field = read(write(tmp_path, files), for_check=True)
    assert (field.classes, [entry.path for entry in field.entries]) == ([], [next(iter(files))])


def test_a_run_is_one_entry_with_nothing_to_name(tmp_path):
    with warnings.catch_warnings(action="error"):
        (entry,) = read(write(tmp_path, RUN)).entries
    assert entry.packed.digest == pack_agent(tmp_path, "").digest


def test_the_flag_is_kept_and_is_in_the_boards_command(tmp_path, jollycat):
    files = {"policy.safetensors": WEIGHTS, "ann/a.safetensors": WEIGHTS, "ann/b.pdf": "", ".x": ""}
    folder = write(tmp_path / "class", files)
    board = leaderboard(folder, out=tmp_path / "board", folders="classes", **QUICK)
    assert (board.sources, board.flags["folders"]) == (("class/",), "classes")
    assert [entry.label for entry in board.entries] == ["ann", "policy.safetensors"]
    out = jollycat("leaderboard", folder, "--out", tmp_path / "board", "--workers", 1).out
    assert "Passed over: class/ann/b.pdf\nHidden or system files passed over: 1." in out


def test_a_command_shows_no_local_path_and_under_pseudonyms_no_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"ann_and_ben/ann.py": AGENT, "cy.py": AGENT}))

    def typed(*given, pseudonymous=False):
        return sources(read(*given), pseudonymous)

    assert typed(tmp_path / "ann_and_ben", "cy.py", "odds") == ("ann_and_ben/", "cy.py", "odds")
    assert typed("ann_and_ben", "odds", pseudonymous=True) == ("class/", "odds")
    assert typed("cy.py", pseudonymous=True) is None
    assert typed(tmp_path / "cy.py") is None
    assert typed({"mine": "odds"}) is None


@pytest.mark.parametrize("pseudonymous", [False, True])
@pytest.mark.parametrize("name", ["hw3", "-hw3", "odds", "hw3.v2.zip", "hw3.tar.gz", "hw3.TGZ"])
def test_a_command_finds_the_same_class_from_its_folder(tmp_path, monkeypatch, name, pseudonymous):
    files = {"ann.py": AGENT, "ben/agent.py": RAISES}
    packed = zipped(files) if name.endswith("zip") else tarred(files)
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "term", {name: packed} if "." in name else within(name, files))
    field = read(f"term/{name}")
    (word,) = sources(field, pseudonymous)
    assert not word.startswith("-") and ("hw3" not in word or not pseudonymous)
    monkeypatch.chdir("term")
    if pseudonymous:
        (tmp_path / "term" / name).rename(word)
    assert contents(read(word)) == contents(field)


@pytest.mark.parametrize(
    "files",
    [
        {"ann/src/agent.py": f"open('../data/w.txt').close()\n{AGENT}", "ann/data/w.txt": ""},
        {"ann_1_2_agent-1.py": WITH_PARTS, "ann_1_3_parts-1.py": "LIMIT = 3"},  # sent again
        {"ann_1_2_agent.py": WITH_PARTS, f"ann_1_3_parts-{UUID(int=7)}.py": "LIMIT = 3"},
        {"ann_1_2_agent.py": f"open('w-1.txt').close()\n{AGENT}", "ann_1_3_w-1.txt": ""},
        {"ann_1_2_agent.py": f"open('w.a.b').close()\n{AGENT}", "ann_1_3_w-1.a.b": ""},
        {"ann/agent.py": f"open('\u00e9.txt').close()\n{AGENT}", "ann/e\u0301.txt": ""},  # macOS
    ],
)
def test_an_agent_takes_the_files_that_it_names(tmp_path, files):
    packed = read(write(tmp_path / "class", files)).entries[0].packed
    packed.write_files(tmp_path / "sent")
    assert packed.load(tmp_path / "sent", Rules())


@pytest.mark.parametrize(
    ("files", "agent", "not_ranked"),
    [
        ({"Agent.py": AGENT, "policy.safetensors": WEIGHTS}, "Agent.py", ["policy.safetensors"]),
        ({"agent.py": "# yours here", "w.safetensors": WEIGHTS}, "agent.py", ["w.safetensors"]),
        ({"agent.py": AGENT, "old/agent.py": RAISES}, "agent.py", ["old/agent.py"]),
        ({"src/agent.py": AGENT, "me.py": RAISES}, "src/agent.py", ["me.py"]),
        ({"agent.py": AGENT, "hw.ipynb": "{}"}, "agent.py", ["hw.ipynb"]),
        ({"agent.py": AGENT, "b.zip": zipped({"me.py": RAISES})}, "agent.py", ["b.zip/me.py"]),
        ({"agent.py": AGENT, "final.rar": ""}, "agent.py", ["final.rar"]),
        ({"me.py": AGENT, "w/policy.safetensors": WEIGHTS}, "me.py", ["w/policy.safetensors"]),
        (RUN | {"best.safetensors": b"?"}, "policy.safetensors", ["best.safetensors"]),
        (RUN | {"demo/me.py": AGENT}, "policy.safetensors", ["demo/me.py"]),
        ({"me.py": AGENT.encode("utf-16"), "plot.py": "def f(): policy = 1"}, "me.py", []),
        (
            {"me.py": "def policy(v:", "demo.py": "if __name__ == '__main__': policy = 1"},
            "me.py",
            [],
        ),
        (
            {"me.py": "from rule import play as policy", "rule.py": "", "w.pth.tar": "?"},
            "me.py",
            [],
        ),
        ({"a/me.py": AGENT, "a.zip": zipped({"a/me.py": AGENT})}, "a/me.py", []),
    ],
)
def test_the_agent_follows_from_the_rules_and_any_other_is_named(
    tmp_path, files, agent, not_ranked
):
    write(tmp_path, within("ann", files) | {"ben.zip": zipped(files), "cy.tgz": tarred(files)})
    with warnings.catch_warnings(record=True, action="always") as said:
        entries = read(tmp_path).entries
    assert [(entry.path, list(entry.not_ranked)) for entry in entries] == [(agent, not_ranked)] * 3
    assert [str(each.message) for each in said] == [
        f"{entry.name}: its agent is {agent}. Not ranked: {path}"
        for entry in entries
        for path in not_ranked
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"a/agent.py": AGENT, "b/agent.py": RAISES},
        {"Agent.py": AGENT, "agent.py": RAISES},
        {"base.py": AGENT, "me.py": f"import base\n{RAISES}"},
        {"final.zip": "cut short", "starter.py": AGENT},
        {"models/policy.safetensors": WEIGHTS, "src/me.py": AGENT},
        {"a.safetensors": WEIGHTS, "b.safetensors": b"?"},
    ],
)
def test_an_unclear_hand_in_fails_with_the_list(tmp_path, files):
    ann, _ = read(write(tmp_path, {"ann.zip": zipped(files), "ben.py": AGENT})).entries
    assert ann.failure.reason.startswith("it holds several agents")
    assert all(path in ann.failure.reason.partition("Found: ")[2] for path in files)


def test_what_is_not_ranked_is_named_by_check_and_never_published(tmp_path, jollycat):
    files = {"policy.safetensors": WEIGHTS, "annabel.ipynb": "{}"}
    write(tmp_path, within("class/ann", files) | {"class/bo.safetensors": WEIGHTS})
    for given in (tmp_path / "class", tmp_path / "class/ann"):
        words = ("check", given, "--games", 4, "--no-gain")
        assert jollycat(*words).out.count("annabel.ipynb") == 1
        found = jollycat(*words, "--json").json
        assert found.get("entries", [found])[0]["not_ranked"] == ["annabel.ipynb"]
    names = write(tmp_path, {"names.csv": "ann,Fox\nbo,Owl"}) / "names.csv"
    with pytest.warns(UserWarning, match="Not ranked: annabel.ipynb"):
        board = leaderboard(tmp_path / "class", out=tmp_path / "board", names=names, **QUICK)
    assert board.passed_over == ("class/ann/annabel.ipynb (not ranked)",)
    assert "annabel" not in published(tmp_path / "board/index.html")


@pytest.mark.filterwarnings("ignore:`torch.jit")
@pytest.mark.parametrize("is_script", [False, True])
def test_the_lines_for_a_torch_file_make_it_an_agent(tmp_path, is_script):
    net, path = torch.nn.Linear(80, 3), tmp_path / "ann.pt"
    torch.jit.save(torch.jit.script(net), path) if is_script else torch.save(net.state_dict(), path)
    reason = read(path).entries[0].failure.reason
    assert reason == read(tmp_path, for_check=True).entries[0].failure.reason
    assert nameless_reason("invalid", reason) == reason.split(". Found")[0].replace(
        "ann.", "model."
    )
    lines = "import torch\nnet = torch.nn.Linear(80, 3)\n" + reason.partition("ends with: ")[2]
    if is_script:
        lines = re.sub(r"net.load_st.*?;", re.search(r"net = torch.jit.*?;", lines)[0], lines)
    rows, masks = np.ones((1, 80), np.float32), np.array([[1, 1, 0]], np.int8)
    played = load_policy(write(tmp_path, {"agent.py": lines})).probabilities(rows, masks)
    assert played[0, :2] == pytest.approx(net(torch.ones(80))[:2].softmax(0).tolist(), abs=1e-5)


@pytest.mark.parametrize(
    ("file", "line"), [("ann.onnx", "InferenceSession('ann.onnx')"), ("ann.ipynb", "%%writefile")]
)
def test_a_file_that_needs_code_gets_it_also_under_a_pseudonym(tmp_path, file, line):
    reason = (
        read(write(tmp_path, {file: "?", "plot.py": ""}), for_check=True).entries[0].failure.reason
    )
    assert line in reason
    assert line.replace("ann", "model") in nameless_reason("invalid", reason)
    assert "ann." not in nameless_reason("invalid", reason)


def test_whoever_checks_an_agent_without_its_folder_is_told(tmp_path, jollycat):
    write(tmp_path, {"agent.py": WITH_PARTS, "parts.py": PARTS, "limit.txt": "3"})
    line = jollycat("check", tmp_path / "agent.py").mistake
    assert "No module named 'parts' (agent.py, line 1)" in line
    assert line.endswith(f"jollycat check {tmp_path}")
