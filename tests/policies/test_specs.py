import pickle
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jollycat_agents import Pool, UsageError, evaluate, load_policy
from jollycat_agents.policies.loading.specs import HEURISTICS, parse_spec

AGENT = "def policy(view):\n    return True\n\ndef other(view):\n    return False\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my agénts").mkdir()
    Path("my agénts/agent.py").write_text(AGENT)
    Path("empty").mkdir()
    Path("notes.txt").touch()


@pytest.mark.parametrize("spec", ["CAREFUL:4", " careful : 4\n", "'careful:4'", '"Careful:04"'])
def test_case_spaces_and_quotes_do_not_matter(spec):
    assert load_policy(spec) == load_policy("careful:4")


@pytest.mark.parametrize(
    ("spec", "keeps"),
    [
        ("my agénts", 0),
        (Path("my agénts"), 0),
        ("my agénts\\", 0),
        ('" my agénts/agent.py "', 0),
        (".\\my agénts\\agent.py", 0),
        ("my agénts\\agent.py:other", 1),
        ('"my agénts/agent.py":other', 1),
        ("my agénts/agent.py : other", 1),
    ],
)
def test_a_path_is_read_as_people_type_it(folder, situations, spec, keeps):
    rows, masks = situations()
    assert load_policy(spec).probabilities(rows[:1], masks[:1])[0, 0] == keeps


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("", "empty"),
        ("carefull:4", "did you mean careful"),
        ("ods", "did you mean odds"),
        ("keep:3", "did you mean keep"),
        *(
            (f"threshold{rank}", "T must be a whole number from 0 to 11")
            for rank in ("", ":", ":x", ":-1", ":12", ":4.5", ":²", ":" + "9" * 99)
        ),
        ("C:\\agents\\mine.py:policy", "no such file"),
        ("missing.safetensors", "no such file"),
        ("empty", "neither policy.safetensors nor agent.py"),
        ("notes.txt", "must end in"),
        ("my agénts/agent.py:polcy", "did you mean policy"),
        pytest.param("x" * 5000, "at most 4,096 characters", id="long"),
        (None, "is no policy"),
        (4, "is no policy"),
    ],
)
def test_a_wrong_spec_names_its_cause(folder, spec, cause):
    with pytest.raises(ValueError, match=f"^agent .*{cause}"):
        load_policy(spec)


def loads_or_is_refused(spec):
    try:
        assert callable(load_policy(spec).probabilities)
    except UsageError as error:
        assert str(error).startswith("agent ")


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_characters="/\\.~")))
def test_any_text_gives_a_policy_or_a_message(text):
    loads_or_is_refused(text)


def test_any_jumble_of_specs_gives_a_policy_or_a_message(folder):
    words = ["careful", "keep", "my agénts", "/agent", ".py", ".safetensors", "empty", "x" * 300]
    pieces, rng = [*words, *":: '\"4-\0\n\ud800", "other", "C:\\"], random.Random(0)
    for _ in range(2000):
        loads_or_is_refused("".join(rng.choices(pieces, k=rng.randint(1, 5))))


@pytest.mark.parametrize("name", ["ppo", "odds", "adaptive", "population", "careful:4"])
def test_a_built_in_name_that_is_also_an_agents_path_is_refused(folder, name):
    Path(name).mkdir()
    assert parse_spec(name).path is None  # a folder that holds no agent disputes nothing
    Path(name, "agent.py").write_text(AGENT)
    for use in (load_policy, lambda spec: evaluate("keep", vs=Pool([spec]), games=8, adjust=False)):
        with pytest.raises(UsageError, match=rf"\./{name} for yours, or builtin:{name} for ours"):
            use(name)
    assert parse_spec(f"./{name}").path == parse_spec(Path(name)).path == Path(name)
    assert parse_spec(f"builtin:{name}").path is None


@pytest.mark.parametrize("file", ["ppo", "ppo.zip"])
def test_a_model_saved_as_ppo_is_not_taken_for_ours(folder, file):
    shutil.copy(Path(__file__).parents[1] / "samples" / "sb3_ppo.zip", file)
    with pytest.raises(UsageError, match=rf"\./{file} for yours"):
        load_policy("ppo")
    assert load_policy(f"./{file}").on_illegal == "keep"


def test_the_opponents_that_we_choose_are_ours_under_their_plain_names(folder):
    for name in (*HEURISTICS, "population:timid"):
        Path(name).mkdir()
        Path(name, "agent.py").write_text("raise SystemExit")
    results = evaluate("my agénts", games=8, tokens=1).results
    assert [result.opponent for result in results] == list(HEURISTICS)
    pool = pickle.loads(pickle.dumps(Pool(["population"])))
    assert {"odds", "population:timid"} <= set(pool.weights)
    assert evaluate("my agénts", vs=pool, games=8, adjust=False).results[0].games == 8
