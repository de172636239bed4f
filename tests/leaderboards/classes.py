"""A class of 41 hand-ins, shaped as Moodle, Canvas and GitHub Classroom export them."""

import io
import tarfile
import zipfile
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"
AGENT = "def policy(view):\n    return view.card < 4\n"
WEIGHTS = (SAMPLES / "policy_network_v2.safetensors").read_bytes()
WITH_PARTS = "from parts import LIMIT\n\ndef policy(view):\n    return view.card < LIMIT\n"
PARTS = "LIMIT = int(open('limit.txt').read())\n"
TEST = "from my_agent import policy\n\ndef test_it():\n    assert policy\n"
TRAINING = "policy = 'MlpPolicy'\nraise SystemExit('a day later: best.safetensors')\n"
RAISES = "def policy(view):\n    raise KeyError('Zygmunt Zed, 4711')\n"
ARGUMENTS = f"import argparse\n\nflags = argparse.ArgumentParser().parse_args(['x'])\n{AGENT}"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def tarred(files, compression="gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for name, member in files.items():
            data = member.encode() if isinstance(member, str) else member
            part = tarfile.TarInfo(name) if isinstance(name, str) else name
            part.size = len(data)
            if part.name.endswith("/"):
                part.type = tarfile.DIRTYPE
            archive.addfile(part, io.BytesIO(data))
    return content.getvalue()


def write(folder, files):
    """A name that ends in a slash is an empty folder."""
    for name, content in files.items():
        (folder / name if name.endswith("/") else (folder / name).parent).mkdir(
            parents=True, exist_ok=True
        )
        if not name.endswith("/"):
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


_TEAM = {"my_agent.py": WITH_PARTS, "parts.py": PARTS, "limit.txt": "3", "test_it.py": TEST}
_MAC = {"__MACOSX/hw3/._agent.py": "\0\5", ".DS_Store": "\0"}
_GIT = {".git/HEAD": "ref: refs/heads/main\n"}

# For each student: the files, and for one that fails its status and words of its reason.
_MOODLE = {
    "Ada Abel": ({"agent.py": AGENT},),
    "Bo Berg": ({"Agent.py": AGENT},),
    "Cy Cole": ({"solution.py": AGENT},),
    "Di Dunn": ({"SOLUTION.PY": AGENT},),
    "Éva Östlund": ({"hw3/agent.py": AGENT, "report.pdf": "%PDF"},),
    "Fay Fox": ({"hw3/hw3/final/agent.py": AGENT},),
    "Gus Gray": ({"submission.zip": zipped({"hw3/agent.py": AGENT} | _MAC)},),
    "Hal Hunt": ({"a.ZIP": zipped({"b.tgz": tarred({"hw3\\mine.py": AGENT})})},),
    "Ida Ives": ({"hw3.zip": zipped(within("hw3", _TEAM))},),
    "Jo Judd": (_TEAM,),
    "Kai Kerr": ({"best.safetensors": WEIGHTS, "train.py": TRAINING},),
    "Lu Lamb": ({"run/policy.safetensors": WEIGHTS, "run/checkpoints/1.safetensors": WEIGHTS},),
    "Mo Moss": ({"ppo_model.zip": (SAMPLES / "sb3_ppo.zip").read_bytes()},),
    "Ned Nash": ({"hw3/agent.py": AGENT, "hw3.zip": zipped({"hw3/agent.py": AGENT})},),
    "李雷": ({"作业.py": AGENT},),
    "Oz Orr": ({"": ""}, "invalid", "it is empty"),
    "Pia Page": ({"v1.py": AGENT, "v2.py": RAISES}, "invalid", "Found: v1.py, v2.py"),
    "Quin Quay": ({"hw3.ipynb": "{}", "model.pt": "?"}, "invalid", "torch.load('model.pt'"),
    "Ray Roth": ({"hw3.zip": "cut short"}, "invalid", "hw3.zip cannot be opened: it is damaged"),
    "Zygmunt Zed": ({"zygmunt.py": RAISES}, "error", "(zygmunt.py, line 2)"),
    "Tam Tate": ({"tam.py": RAISES}, "error", "(tam.py, line 2)"),
}
_CANVAS = {
    "ullmanuma": ({"agent.py": AGENT},),
    "valevic": ({"agent-2.py": AGENT},),
    "wardwyn_LATE": ({"hw3_final.py": AGENT},),
    "xuxin": ({"agent.py": AGENT, "report.pdf": "%PDF", "train.py": TRAINING},),
    "yorkyan": (_TEAM,),
    "zanezoe": ({"hw3.zip": zipped({"agent.py": AGENT})},),
    "amesal": ({"policy.safetensors": WEIGHTS},),
    "boydbea": ({"agent.py.txt": AGENT}, "invalid", "Found: agent.py.txt"),
    "cruzcal": ({"agent.py": ARGUMENTS}, "exited", "(agent.py, line 3): put the command line"),
}
_GITHUB = {
    "hw3-octo": ({"agent.py": AGENT} | _GIT,),
    "hw3-nimbus": ({"src/agent.py": AGENT, "README.md": "#", "tests/test_it.py": TEST} | _GIT,),
    "hw3-quartz": (within("src", _TEAM) | _GIT,),
    "hw3-fjord": ({"bot/bot.py": AGENT, "venv/pyvenv.cfg": "", "venv/x/agent.py": RAISES} | _GIT,),
    "hw3-maple": ({"code/bot.py": AGENT, ".ipynb_checkpoints/bot.py": RAISES} | _GIT,),
    "hw3-ember": ({"models/final.safetensors": WEIGHTS, "train.py": TRAINING} | _GIT,),
    "hw3-tundra": (
        {"agent.py": "# yours", "done/mine.py": AGENT},
        "invalid",
        "defines no 'policy'",
    ),
    "hw3-pixel": ({"out/policy.safetensors": WEIGHTS, "out/resume.safetensors": "?"} | _GIT,),
    "hw3-lotus": ({"README.md": "# To do"} | _GIT, "invalid", "Found: README.md"),
    "hw3-comet": ({"a/agent.py": AGENT, "b/agent.py": RAISES} | _GIT, "invalid", "several agents"),
    "hw3-raven": (
        {"agent.py": WITH_PARTS, "parts.py": PARTS} | _GIT,
        "error",
        "directory: 'limit.txt' (parts.py, line 1): keep that file",
    ),
}


def export():
    """The class's files, and by each hand-in's label its status and words of its reason."""
    files = {"README.md": "Homework 3", ".DS_Store": "\0"}
    for number, (student, (own, *_)) in enumerate(_MOODLE.items(), 1001):
        files |= within(f"{student}_{number}_assignsubmission_file_", own)
    files["Ada Abel_1001_assignsubmission_onlinetext_/onlinetext.html"] = "<p>Sorry it is late"
    for number, (student, (own, *_)) in enumerate(_CANVAS.items(), 2001):
        files |= {f"{student}_{number}_{k}_{name}": own[name] for k, name in enumerate(own, 90001)}
    for repository, (own, *_) in _GITHUB.items():
        files |= within(repository, own)
    everyone = (_MOODLE | _CANVAS | _GITHUB).items()
    return files, {who.removesuffix("_LATE"): (*fate, "ok", "")[:2] for who, (_, *fate) in everyone}
