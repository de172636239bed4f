"""A reason names the entrant's own line and what to change, and no path."""

import traceback

import numpy as np
import pytest

from jollycat_agents import evaluate
from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.play.reasons import nameless_reason, own_reason
from jollycat_agents.policies import advice
from jollycat_agents.workers.limits import Failure

CLASS = "import numpy as np\nclass policy:\n"
STATE = "    def initial_state(self, count): return np.zeros(count)\n"


@pytest.mark.parametrize(
    ("code", "line", "change"),
    [
        (
            CLASS + "    def probabilities(self, o, m): return np.zeros(len(o), int)",
            3,
            advice.NOT_ACTIONS,
        ),
        (
            CLASS + STATE + "    def act(self, o, m, s): return [0] * len(o), s",
            4,
            advice.NOT_ACTIONS,
        ),
        ("\ndef policy(view): return 2", 2, advice.ONE_CHANCE),
        ("\ndef policy(view, memory): return 'keep'", 2, advice.ONE_CHANCE),
        ("\ndef policy(view): pass", 2, advice.ALWAYS_RETURN),
        ("\ndef policy(observation, mask): return 0", 2, advice.VIEW_SIGNATURE),
        ("def policy(observation):\n    return observation[0]", 2, advice.NOT_AN_ARRAY),
        (CLASS + "    def probabilities(self, o): pass", 3, "probabilities(self, observations, "),
        (CLASS + STATE + "    def act(self, o, m): pass", 4, advice.METHOD_SIGNATURES["act"]),
        ("import argparse\nargparse.ArgumentParser().parse_args(['x'])", 2, advice.GUARD),
        ("\ndef act(view): return 0", 2, advice.NAME_IT),
        ("import numpy\nnumpy.load('/home/ann/my work/w.npy')", 2, advice.MISSING_FILE),
        ("import numpy\nnumpy.loadtxt('w.txt')", 2, advice.MISSING_FILE),
        ("from pathlib import Path\nPath(__file__).with_name('w').read_text()", 2, "that file"),
        ("\nimport anns_parts", 2, advice.MISSING_MODULE),
    ],
)
def test_a_usual_mistake_gets_its_line_and_what_to_change(tmp_path, code, line, change):
    (tmp_path / "ann.py").write_text(code)
    with pytest.raises(ValueError, match="ann") as caught:
        evaluate(tmp_path / "ann.py", vs="keep", games=4)
    reason = own_reason(Entry("", None), Failure.of(caught.value), [])
    assert f"(ann.py, line {line})" in reason
    assert change in reason
    assert "/" not in reason.replace("parent / NAME", "").replace("docs/agents.md", "")
    nameless = nameless_reason("error", reason)
    assert f"(line {line})" in nameless
    assert change in nameless
    assert "ann" not in nameless


def test_a_line_of_a_compiled_library_is_not_taken_for_the_entrants(tmp_path):
    (tmp_path / "ann.py").write_text("import numpy\nnumpy.random.default_rng(0).choice([])")
    with pytest.raises(ValueError, match=r"\(ann\.py, line 2\)") as caught:
        evaluate(tmp_path / "ann.py", vs="keep", games=4)
    assert traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].filename.endswith(".pyx")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("No such file: './entry/data/w.npy'", "No such file: 'data/w.npy'"),
        ("No such file: '../w.npy'", "No such file: '../w.npy'"),
        (r"No such file: 'C:\\Users\\Ann Lee\\w.npy'", "No such file: 'w.npy'"),
        (f"cannot import name 'x' ({np.__file__})", "cannot import name 'x' (__init__.py)"),
        ("unsupported operand type(s) for /: 1/2", "unsupported operand type(s) for /: 1/2"),
    ],
)
def test_a_reason_keeps_a_files_name_and_drops_the_local_folders(said, shown):
    assert own_reason(Entry("", None), Failure("error", said), []) == shown
