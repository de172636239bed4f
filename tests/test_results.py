"""Results as text, HTML, frames, figures and JSON."""

import inspect
import io
import json
import pickle
from dataclasses import asdict, fields, replace
from html.parser import HTMLParser
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from PIL import Image

import jollycat_agents
from jollycat_agents import MatchResult, Pool, UsageError, compare, evaluate, leaderboard
from jollycat_agents.policies.built_in.heuristics import Constant
from jollycat_agents.training.curve import draw_curve
from jollycat_agents.training.metrics import Metrics
from jollycat_env import Rules
from tests.leaderboards import made_up

ROOT = Path(__file__).parents[1]
FEW = {"games": 40, "adjust": False}
LE_HER = json.loads(json.dumps(asdict(Rules.load("le_her"))))
CALLS = {
    "evaluate keep": lambda call: call("keep"),
    "compare keep random": lambda call: call("keep", "random"),
    "compare keep random --seats odds": lambda call: call("keep", "random", seats=["odds"]),
    "exploit keep": lambda call: call("keep"),
    "exploit --seats keep": lambda call: call(seats=["keep"]),
    "explain keep": lambda call: call("keep"),
    "solve": lambda call: call(),
}


def result_of(command):
    function = getattr(jollycat_agents, command.split()[0])
    return CALLS[command](lambda *agents, **more: function(*agents, rules="le_her", **more))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.words = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.words += data.split()


def assert_shows_itself(result):
    assert Page(result._repr_html_()).words == str(result).replace("─", "").split()
    assert len(result.to_frame()) == len(result.records()) > 0
    assert Image.open(io.BytesIO(result.plot()._repr_png_())).format == "PNG"


def assert_citable(content):
    assert content["versions"]["jollycat"] == metadata.version("jollycat")
    assert content["versions"]["population"] == "1"


@pytest.mark.parametrize("command", CALLS)
def test_a_result_shows_what_its_command_prints_and_its_json_can_be_cited(jollycat, command):
    result, words = result_of(command), [*command.split(), "--rules", "le_her"]
    assert f"{result}\n" == jollycat(*words).out
    assert_shows_itself(result)
    assert_citable(content := jollycat(*words, "--json").json)
    assert content["rules"] == LE_HER


def test_a_run_shows_itself_and_can_be_cited(jollycat, tmp_path):
    tiny = {"steps": 256, "tables": 16, "rollout_steps": 16, "eval_games": 40}
    run = jollycat_agents.train(tmp_path, rules="le_her", **tiny)
    assert f"{run}\n" == jollycat("train", "--out", tmp_path, "--resume").out
    assert_shows_itself(run)
    assert list(run.to_frame()["step"]) == [0, run.steps]
    stored = json.loads((tmp_path / "settings.json").read_text())
    assert_citable(stored)
    assert_citable(asdict(run))
    assert stored["settings"]["rules"] == json.loads(json.dumps(run.rules)) == LE_HER


def test_a_check_can_be_cited(jollycat):
    assert_citable(content := jollycat("check", "keep", "--rules", "le_her", "--json").json)
    assert content["rules"] == LE_HER


@pytest.mark.filterwarnings("ignore:Glyph")
def test_users_text_stays_text_in_a_notebook():
    names = (*made_up.HOSTILE[:-1], r"$\nonsense$")
    board = made_up.board(names[:-2], failed=names[-2:])
    evaluation = evaluate("keep", vs=dict.fromkeys(names, "keep"), **FEW)
    for result in (board, evaluation):
        assert_shows_itself(result)
        page = Page(result._repr_html_())
        assert page.tags == {"div", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert list(board.to_frame()["score"][:2]) == [entry.score for entry in board.entries[:2]]


def test_a_frame_has_the_figures_as_numbers():
    result = compare("odds", "random", **FEW)
    frame = result.to_frame().set_index("agent")
    assert tuple(frame["win_rate"]) == result.win_rates
    assert tuple(frame.loc["odds", ["ci95_low", "ci95_high"]]) == result.win_rates_ci95[0]
    assert tuple(frame["difference"]) == (result.difference, -result.difference)
    assert tuple(frame["difference_ci95_low"]) == (result.ci95[0], -result.ci95[1])


def test_a_frame_without_pandas_says_what_to_install(monkeypatch):
    monkeypatch.setattr("jollycat_agents.extras.find_spec", lambda _: None)
    with pytest.raises(ModuleNotFoundError, match=r"to_frame\(\) needs pandas.*\[frames\]"):
        made_up.board().to_frame()


def test_one_match_needs_no_index_and_several_are_not_guessed_at():
    one, two = (evaluate("keep", vs=vs, **FEW) for vs in ("random", ["random", "keep"]))
    for field in fields(MatchResult):
        assert getattr(one, field.name) == getattr(one.results[0], field.name)
    with pytest.raises(UsageError, match=r"2 matches.*\.results\[0\]\.win_rate for random"):
        _ = two.win_rate
    assert "results" in dict(inspect.getmembers(two))
    assert {pickle.loads(pickle.dumps(one))} == {one}


def test_live_agents_of_one_class_get_different_names():
    a, b, c = (Constant(chance) for chance in (0.0, 0.5, 1.0))
    result = compare(a, b, vs=c, **FEW)
    assert (*result.agents, result.opponent) == ("Constant", "Constant#2", "Constant#3")
    assert evaluate(a, seats=[b, a, b], **FEW).opponent == "Constant#2, Constant, Constant#2"
    assert list(evaluate("keep", vs=[a, b], **FEW).to_frame().opponent) == list(result.agents)
    pooled = evaluate(a, vs=Pool([b, c]), **FEW)
    assert (pooled.agent, pooled.opponent) == ("Constant#3", "pool of Constant, Constant#2")
    assert evaluate("keep", vs=[Pool([a]), Pool([b])], **FEW).to_frame().opponent.is_unique


def test_a_live_agent_does_not_take_a_built_in_name():
    def keep(view):
        return False

    assert compare(keep, "keep", **FEW).agents == ("keep#2", "keep")


def test_a_board_tells_live_namesakes_apart_and_can_be_cited(tmp_path):
    entries = [Constant(0.0), Constant(0.5)]
    board = leaderboard(
        entries, out=tmp_path / "b", rules="le_her", rank_by="panel", workers=1, **FEW
    )
    assert sorted(board.to_frame()["name"]) == ["Constant", "Constant#2"]
    assert_citable(content := json.loads((tmp_path / "b" / "results.json").read_text()))
    assert content["rules"] == LE_HER


def test_the_untrained_point_sets_no_scale_and_is_given_in_words():
    def row(step, rate, gain):
        plain = Metrics(step, 0, rate, rate, rate, None, 4, "exact")
        return plain.with_gain("exact", gain, (gain, gain), too_low=False)

    rows = [row(0, 0.03, 0.48), row(1000, 0.269, 0.002), row(2000, 0.272, 0.0005)]
    rates, gains = draw_curve(rows, (), "odds").axes
    assert 26 < rates.get_ylim()[0] < 26.9 < 27.2 < rates.get_ylim()[1] < 28
    assert gains.get_ylim()[0] < 0.05 < 0.2 < gains.get_ylim()[1] < 1
    assert rates.get_legend().get_title().get_text() == "at step 0: 3.0%"
    assert gains.get_legend().get_title().get_text() == "at step 0: 48 points"
    warm = draw_curve([replace(rows[2], step=0), *rows[1:]], (), "odds")
    assert [panel.get_legend().get_title().get_text() for panel in warm.axes] == ["", ""]


def test_results_that_the_last_release_pickled_open_and_show_themselves():
    results = pickle.loads((ROOT / "tests" / "samples" / "results_cf09ae9.pickle").read_bytes())
    assert len(results) == 6
    for result in results:
        assert_shows_itself(result)
        assert result.versions is None
    assert results[0].win_rate == results[0].results[0].win_rate


def test_the_citation_is_of_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert f"\nversion = {citation['version']}\n" in (ROOT / "setup.cfg").read_text()
