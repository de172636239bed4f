"""The README and docs/: their Python runs, their commands parse, and their links lead somewhere."""

import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest

from jollycat_agents.cli.main import app
from jollycat_agents.training.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(), re.M | re.S)
        )
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_in_the_docs_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    exec(compile(code, "docs", "exec"), {"__name__": "__main__"})


def test_commands_in_the_docs_have_real_flags():
    text = "".join(block.values[0] for block in blocks("sh|bash|console")).replace("\\\n", " ")
    commands = re.findall(r"^(?:\$ )?jollycat (.*)", text, re.M)
    assert len(commands) > 10
    for command in commands:
        app.parse_args(shlex.split(command, comments=True), exit_on_error=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_training_setting_is_documented():
    page = (ROOT / "docs" / "training.md").read_text()
    assert [f.name for f in fields(Settings) if f"--{f.name.replace('_', '-')}" not in page] == []
