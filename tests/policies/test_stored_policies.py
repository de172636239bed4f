import copy
import lzma
import pickle
from pathlib import Path

import pytest

from jollycat_agents import UsageError
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_env import Rules
from tests.policies.stored_policies import Silent, answers

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("release", "count"), [("f9317c5", 6), ("cf09ae9", 10)])
def test_a_policy_that_a_release_pickled_plays_as_it_did(release, count, monkeypatch):
    monkeypatch.chdir(ROOT)  # two of them name a file
    sample = ROOT / "tests" / "samples" / f"policies_{release}.pickle.xz"
    stored = pickle.loads(lzma.decompress(sample.read_bytes()))
    assert len(stored) == count
    for name, (content, expected) in stored.items():
        player = pickle.loads(content)
        for each in (pickle.loads(pickle.dumps(player)), player):
            assert answers(each) == pytest.approx(expected, abs=1e-6), name


def test_a_copy_made_today_is_not_taken_for_an_old_one():
    with pytest.raises(UsageError, match="on_illegal"):
        answers(copy.deepcopy(load_agent(Silent, Rules())))
