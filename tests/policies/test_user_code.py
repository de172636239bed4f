import importlib
import pickle
import sys
import types
from pathlib import Path

import numpy as np
import pytest

from jollycat_agents import load_policy
from jollycat_env.rules import PRESETS

SIBLING = """
import model
from parts import weights

def policy(view):
    import late
    return (model.CHANCE + late.CHANCE + weights.CHANCE) / 3
"""


def exchange(policy, situations):
    rows, masks = situations()
    return 1 - policy.probabilities(rows[:1], masks[:1])[0, 0]


def write_agent(folder, chance):
    (folder / "parts").mkdir(parents=True)
    (folder / "agent.py").write_text(SIBLING)
    for name in ("model.py", "late.py", "parts/weights.py"):
        (folder / name).write_text(f"CHANCE = {chance}")
    return folder


def test_a_function_of_a_view_becomes_a_policy(situations):
    mine, theirs = load_policy(lambda view: view.card < 4), load_policy("threshold:4")
    assert np.array_equal(mine.probabilities(*situations()), theirs.probabilities(*situations()))


@pytest.mark.parametrize("answer", [True, 1, 1.0, np.True_, np.float32(1), np.array(1.0)])
def test_a_function_may_return_any_kind_of_number(situations, answer):
    assert exchange(load_policy(lambda view: answer), situations) == 1


def test_a_class_is_built_with_the_rules_and_an_object_is_used_as_it_is():
    class Mine:
        def __init__(self, rules):
            self.rules = rules

        def probabilities(self, observations, action_masks):
            return action_masks / 2

    policy = load_policy(Mine, rules="cuckoo")
    assert policy.rules == PRESETS["cuckoo"]
    assert load_policy(policy, rules="cuckoo") is policy


def test_two_folders_keep_their_own_modules(tmp_path, situations):
    folders = [write_agent(tmp_path / "a", 0.25), write_agent(tmp_path / "b", 0.75)]
    path = list(sys.path)
    policies = [load_policy(folder) for folder in folders]
    policies += pickle.loads(pickle.dumps(policies))
    assert [exchange(policy, situations) for policy in policies * 2] == [0.25, 0.75] * 4
    assert sys.path == path
    assert not {"model", "late", "parts"} & set(sys.modules)
    assert not list(tmp_path.rglob("__pycache__"))


def test_source_is_read_as_python_reads_it(tmp_path, situations):
    path, source = tmp_path / "fox.py", "policy = lambda view: 0.25 * (ord('Л') == 0x41B)"
    for content in (source.encode("utf-8-sig"), f"# coding: cp1251\n{source}".encode("cp1251")):
        path.write_bytes(content)
        assert exchange(load_policy(path), situations) == 0.25
    path.write_text(source, "cp1251")
    with pytest.raises(ValueError, match="save it as UTF-8"):
        load_policy(path)


def test_a_folder_loads_the_weights_beside_it(tmp_path, situations):
    np.save(tmp_path / "weights.npy", 0.25)
    source = "import numpy\nchance = numpy.load('weights.npy')\npolicy = lambda view: chance"
    (tmp_path / "agent.py").write_text(source, "utf-16")
    before = Path.cwd()
    assert exchange(load_policy(tmp_path), situations) == 0.25
    assert Path.cwd() == before


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def policy(:", "SyntaxError.*line 1"),
        ("\nimport no_such_module", r"ModuleNotFoundError.*\(agent.py, line 2\)"),
        ("raise SystemExit(3)", "SystemExit"),
        ("raise OSError('two\\nlines')", "OSError: two lines"),
        ("import jollycat_env\njollycat_env.decode([])", r"\(agent.py, line 2\)"),
        ("policy = 3", "3 is no policy"),
        ("class policy: pass", "is no policy"),
        ("class policy:\n def __init__(self, size): ...", r"building policy\(\) raised TypeError"),
        ("", "defines no 'policy'"),
    ],
)
def test_a_broken_file_names_its_cause(tmp_path, source, cause):
    (tmp_path / "agent.py").write_text(source)
    with pytest.raises(ValueError, match=cause):
        load_policy(tmp_path / "agent.py")


HERE = "str(pathlib.Path(__file__).parent / {!r})".format
LAYOUTS = {  # where the module lies, what the agent does first, and its import
    "subfolder": ("src/tactics.py", f"sys.path.insert(0, {HERE('src')})", "tactics"),
    "appended": ("a/b/tactics.py", f"sys.path.append({HERE('a/b')})", "tactics"),
    "replaced": ("src/tactics.py", f"sys.path = [{HERE('src')}, *sys.path]", "tactics"),
    "relative": ("src/tactics.py", "'src' in sys.path or sys.path.append('src')", "tactics"),
    "next door": ("../lib/tactics.py", f"sys.path.append({HERE('../lib')})", "tactics"),
    "package": ("tactics/__init__.py", "", "tactics"),
    "namespace": ("tactics/deep/low.py", "", "tactics.deep.low"),
    "inner namespace": ("src/tactics/low.py", "sys.path.append('src')", "tactics.low"),
}


@pytest.mark.parametrize("callers", [False, True])
@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_agent_plays_its_own_module_from_any_depth(
    layout, lazy, callers, tmp_path, situations, monkeypatch, request
):
    file, first, name = LAYOUTS[layout]
    if callers:
        (tmp_path / "tactics.py").write_text("CHANCE = 1")
        monkeypatch.syspath_prepend(tmp_path)
        importlib.import_module("tactics")
        request.addfinalizer(lambda: sys.modules.pop("tactics"))
    start = f"{first or 'pass'}; from {name} import CHANCE"
    source = f"import pathlib, sys\n{start * (not lazy)}\ndef policy(view):\n    {start * lazy}\n"
    path, before, policies = list(sys.path), sys.modules.get("tactics"), []
    for chance in (0.25, 0.75):
        folder = tmp_path / str(chance) / "agent"
        folder.mkdir(parents=True)
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(f"CHANCE = {chance}")
        (folder / "agent.py").write_text(source + "    return CHANCE")
        policies.append(load_policy(folder))
    assert [exchange(policy, situations) for policy in policies * 2] == [0.25, 0.75] * 2
    assert (sys.path, sys.modules.get("tactics")) == (path, before)


def test_a_shared_module_finds_each_agents_own(tmp_path, situations, monkeypatch):
    (tmp_path / "common.py").write_text("from model import CHANCE")
    monkeypatch.syspath_prepend(tmp_path)
    for chance in (0.25, 0.75):
        folder = write_agent(tmp_path / str(chance), chance)
        (folder / "agent.py").write_text("import common\npolicy = lambda view: common.CHANCE")
        assert exchange(load_policy(folder), situations) == chance


def test_an_agent_gets_the_callers_module_if_it_has_none_of_that_name(
    tmp_path, situations, monkeypatch
):
    settings = types.ModuleType("settings")
    vars(settings).update(__file__=str(tmp_path / "elsewhere" / "settings.py"), CHANCE=0.5)
    monkeypatch.setitem(sys.modules, "settings", settings)
    (tmp_path / "settings").mkdir()  # a folder of data is no module
    (tmp_path / "agent.py").write_text("import settings\npolicy = lambda view: settings.CHANCE")
    assert exchange(load_policy(tmp_path), situations) == 0.5
    assert sys.modules["settings"] is settings


def test_an_agent_may_play_through_another(tmp_path, situations):
    inner, outer = write_agent(tmp_path / "inner", 0.25), write_agent(tmp_path / "outer", 0.5)
    (outer / "agent.py").write_text(
        "import model\nfrom jollycat_agents import load_policy\n"
        f"inner = load_policy({str(inner)!r})\n"
        "class policy:\n    def probabilities(self, rows, masks):\n"
        "        theirs = inner.probabilities(rows, masks)\n        import late\n"
        "        return late.CHANCE * theirs + model.CHANCE * masks * [1, 0, 0]"
    )
    policy = load_policy(outer)
    assert [exchange(policy, situations) for _ in range(2)] == [0.125] * 2
