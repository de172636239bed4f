import io

import numpy as np
import pytest

from tests.made_up_benchmarks import AWKWARD, awkward, learning, method, result, scores

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # of glyphs, limits and layout


def drawn(shown):
    figure = shown.plot()
    figure.savefig(io.BytesIO(), format="png", dpi=figure.dpi)
    return figure


def lines_of(panel, name):
    return [line.get_xydata() for line in panel.lines if line.get_label() == name]


def ticks_of(axis):
    labels = [label.get_text() for label in axis.get_ticklabels()]
    return dict(zip(labels, axis.get_ticklocs(), strict=True))


def legend_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts() if text.get_text()]


def alone(*methods):
    return drawn(result(*methods, baselines=[]))


def test_a_method_is_a_line_in_points_with_a_band_on_log_axes():
    (panel,) = alone(method("ppo", {100: 0.2, 1000: 0.02})).axes
    assert (panel.get_xscale(), panel.get_yscale()) == ("log", "log")
    np.testing.assert_allclose(lines_of(panel, "ppo"), [[[100, 20], [1000, 2]]])
    (band,) = panel.collections
    assert set(band.get_paths()[0].vertices[:, 1].round(6)) == {15, 25, 1.5, 2.5}


def test_one_seed_has_no_band():
    assert not alone(learning("ppo", seeds=1)).axes[0].collections


def test_a_failed_checkpoint_is_a_gap():
    (panel,) = alone(method("ppo", {1: 0.4, 2: 0.3, 3: None, 4: 0.1})).axes
    assert [list(line[:, 0]) for line in lines_of(panel, "ppo")] == [[1, 2], [4]]


def test_step_0_and_gain_0_stand_at_a_tick_of_their_own():
    (panel,) = alone(method("ppo", {0: 0.48, 100: 0.1, 1000: 0.01, 10_000: 1e-17})).axes
    start, rest = lines_of(panel, "ppo")
    assert panel.get_xlim()[0] < start[0, 0] == ticks_of(panel.xaxis)["0"] < 100
    assert panel.get_ylim()[0] < rest[-1, 1] == ticks_of(panel.yaxis)["0"] < 1


def test_an_interval_that_reaches_0_does_not_squeeze_the_curves():
    wide = method("ppo", {100: 0.2, 1000: 0.02})
    object.__setattr__(wide.curve[-1].gain, "ci95", (0.0, 0.05))
    (panel,) = alone(wide).axes
    assert panel.collections[0].get_paths()[0].vertices[:, 1].min() < panel.get_ylim()[0] > 1


@pytest.mark.parametrize("others", [[], [learning("ppo")]])
def test_a_single_agent_is_a_level_line(others):
    (panel,) = alone(method("odds", {None: 0.02}), *others).axes
    (line,) = lines_of(panel, "odds")
    assert (line[0, 0], line[-1, 0]) == pytest.approx(panel.get_xlim())
    assert set(line[:, 1]) == {2}
    assert bool(ticks_of(panel.xaxis)) == bool(others)


def test_a_lower_bound_has_an_arrow_that_the_legend_explains():
    figure = alone(method("bound", {1: 0.2}, at_least=True), method("exact", {1: 0.1}))
    assert legend_of(figure) == ["bound", "exact", "at least"]
    (arrow,) = (line for line in figure.axes[0].lines if line.get_label().startswith("_"))
    assert arrow.get_xydata().tolist() == [[1, 20]]
    np.testing.assert_allclose(figure.axes[0].collections[0].get_segments(), [[[1, 15], [1, 20]]])


def test_methods_with_memory_get_a_panel_of_win_rates():
    lstm = method("lstm", {10: 0.2, 100: 0.02}, memory=True)
    gains, rates = alone(lstm, method("ppo", {10: 0.3, 100: 0.04})).axes
    assert not lines_of(gains, "lstm")
    np.testing.assert_allclose(lines_of(rates, "lstm"), [[[10, 20], [100, 29]]])
    np.testing.assert_allclose(lines_of(rates, "ppo"), [[[100, 28]]])
    (only,) = alone(lstm).axes
    assert "Win rate" in only.get_ylabel()


def test_a_figure_with_nothing_to_draw_says_so():
    (panel,) = alone(method("ppo", {10: None})).axes
    assert [text.get_text() for text in panel.texts] == ["No step has every seed's gain"]


def test_twelve_methods_differ_in_grey_and_nothing_overlaps():
    figure = drawn(result(*(learning(f"{k} is a method with a long name") for k in range(12))))
    (panel,), (legend,) = figure.axes, figure.legends
    assert len({line.get_marker() for line in panel.lines[:12]}) == 12
    boxes = [part.get_tightbbox() for part in (legend, panel)]
    assert boxes[0].y1 <= boxes[1].y0
    assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)
    assert legend_of(figure)[-1] == "Paired trainer†"


def test_names_stay_text():
    figure = drawn(awkward())
    assert legend_of(figure)[:3] == AWKWARD[:3]
    assert not any(text.get_parse_math() for text in figure.legends[0].get_texts())


def test_a_character_that_no_font_has_is_written_as_an_escape(monkeypatch):
    monkeypatch.setattr("jollycat_agents.benchmarking.report.fonts._installed", list)
    assert legend_of(alone(learning("策 é"))) == [r"\u7b56 é"]


def test_the_baselines_alone_are_named_at_their_ends_without_overlap():
    close = [method(name, {10: 0.3, 100: gain}) for name, gain in [("b", 0.0101), ("a", 0.01)]]
    lower, upper = drawn(result(baselines=close)).axes[0].texts
    assert (lower.get_text(), upper.get_text()) == ("a  1.0", "b  1.0")
    assert lower.get_window_extent().y1 <= upper.get_window_extent().y0


def test_the_baselines_alone_explain_their_marks():
    assert drawn(result()).texts[0].get_text().endswith("\n† It reads hidden cards.")


def test_an_agents_scores_are_bars():
    gains, rate = drawn(scores()).axes
    assert [bar.get_width() for bar in gains.patches] == pytest.approx([0.052, 1.1])
    assert gains.texts[1].get_text().startswith("at least 1.10")
    assert rate.patches[0].get_width() == pytest.approx(29)
    assert len(drawn(scores(gain=None, large_gain=None)).axes) == 1
