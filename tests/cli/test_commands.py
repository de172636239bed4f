import inspect
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from jollycat_agents.cli.main import _COMMANDS
from jollycat_agents.training.settings import Settings

ROOT = Path(__file__).parents[2]


def test_json_is_one_object_even_if_the_agent_prints(jollycat, tmp_path):
    agent = tmp_path / "loud.py"
    agent.write_text("import os\nprint('hi')\nos.write(1, b'ho')\ndef policy(view): return 0.5\n")
    (row,) = jollycat("evaluate", agent, "--vs", "keep", "--games", 10, "--json").json["results"]
    assert (row["opponent"], row["players"], row["games"]) == ("keep", 4, 12)
    assert row["ci95"][0] <= row["win_rate"] <= row["ci95"][1]


def test_the_table_shows_percentages_and_keeps_names_as_text(jollycat, tmp_path):
    agent = tmp_path / "[bold]\x1b[2J.py"
    agent.write_text("def policy(view): return False\n")
    out = jollycat("evaluate", "keep", "--vs", agent, "--games", 8).out
    assert "equal players win 25.00%" in out
    assert "[bold]\\x1b[2J.py" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate odds --players 11", "players must be a whole number from 4 to 10, not 11"),
        ("evaluate odds --games 0", "games must be"),
        ("evaluate odds --games many", "--games"),
        ("evaluate odds --seed -1", "seed"),
        ("evaluate odds --tokens 1000", "tokens must be"),
        ("evaluate odds --gmes 4", "Did you mean --games"),
        ("evaluate ods", "did you mean odds"),
        ("evaluate threshold:99", "the rank T"),
        ("evaluate odds --vs nowhere.py", "no such file"),
        ("evaluate odds --rules cucko", "did you mean cuckoo"),
        ("evaluate equilibrium --tokens 3", "made for other rules: tokens = 5, not 3"),
        ("evaluate equilibrium --players 5", "made for 4 players"),
        ("evaluate odds --exact --scheduler tcp://127.0.0.1:1", "takes no --scheduler"),
        ("evaluate", "agent"),
        ("evaluat odds", "evaluate"),
        ("train", "--out"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(jollycat, arguments, cause):
    assert cause in jollycat(*arguments.split()).mistake


def test_a_policy_that_returns_nonsense_is_named(jollycat, tmp_path):
    (tmp_path / "bad.py").write_text("def policy(view): return 'yes'\n")
    line = jollycat("evaluate", tmp_path / "bad.py").mistake
    assert "bad.py: the policy returned 'yes'" in line


def test_each_setting_is_a_flag(jollycat):
    out = jollycat("train", "--help").out
    assert all(f"--{field.name.replace('_', '-')}" in out for field in fields(Settings))


def test_a_typed_setting_counts_on_resuming_even_if_it_is_the_default(jollycat, tmp_path):
    small = ["--out", tmp_path, "--tables", 8, "--steps", 1, "--eval-games", 4, "--no-exact-gain"]
    assert jollycat("train", *small, "--seed", 3, "--json").json["policy"].startswith(str(tmp_path))
    assert "seed = 3" in jollycat("train", "--out", tmp_path, "--resume", "--seed", 0).mistake
    assert jollycat("train", "--out", tmp_path, "--resume").status == 0


@pytest.mark.parametrize("command", _COMMANDS, ids=lambda command: command.__name__)
def test_flags_and_keywords_have_the_same_defaults(command):
    import jollycat_agents

    flags = inspect.signature(command).parameters
    assert command.__doc__
    if command.__name__ in jollycat_agents.__all__:
        function = getattr(jollycat_agents, command.__name__)
        for name, keyword in inspect.signature(function).parameters.items():
            if name in flags and keyword.kind != keyword.VAR_KEYWORD:
                assert flags[name].default == keyword.default, name


@pytest.mark.parametrize("script", ["train", "evaluate"])
def test_the_scripts_are_the_commands(script):
    ran = subprocess.run([sys.executable, ROOT / f"{script}.py", "--help"], capture_output=True)
    assert f"jollycat {script}".encode() in ran.stdout


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from jollycat_agents.cli.main import main; main(['--help']);"
        "assert not {'numpy', 'numba', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
