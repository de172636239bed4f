import json
import random

import numpy as np
import pytest

from jollycat_agents import UsageError, evaluate, exploit, leaderboard
from jollycat_agents.leaderboards.plan import ScheduleInputs
from jollycat_agents.leaderboards.play.schedule import Schedule
from jollycat_agents.leaderboards.private import private_folder
from jollycat_agents.table_flags import table_options
from tests.figures import agrees

QUICK = {"tokens": 1, "gain": False, "adjust": False, "workers": 1}
FIVE = ["keep", "random", "threshold:4", "careful:3", "threshold:9"]


def test_the_board_ranks_and_publishes(tmp_path, jollycat):
    flags = ["--out", tmp_path, "--games", 4000, "--tokens", 1, "--workers", 1, "--json"]
    board = jollycat("leaderboard", *FIVE, *flags).json
    assert board == json.loads((private_folder(tmp_path) / "results.json").read_text())
    assert (board["rank_by"], board["method"]) == ("population", "adjusted")
    entries = {entry["name"]: entry for entry in board["entries"]}
    assert [entry["rank"] for entry in entries.values()] == [1, 2, 3, 4, 5]
    assert set(list(entries)[:2]) == {"careful:3", "threshold:4"}
    assert entries["careful:3"]["rank_ci95"][1] <= 2 < entries["random"]["rank_ci95"][0]
    keep = entries["keep"]
    assert (keep["games"], keep["head_to_head"]["random"]["games"], len(keep["hash"])) == (
        4000,
        200,
        64,
    )
    assert keep["gain"] == pytest.approx(exploit("keep", tokens=1).gain)
    assert entries["threshold:4"]["chart"] == [[1] * 4 + [0] * 7] * 4
    assert np.mean([entry["win_rate"] for entry in entries.values()]) == pytest.approx(
        0.25, abs=0.01
    )
    assert all(
        "careful:3" in (tmp_path / name).read_text() for name in ("results.csv", "index.html")
    )


@pytest.mark.parametrize("entries", [1, 2, 3, 4, 9])
def test_each_entry_meets_each_other_equally_often(entries):
    names = [f"entry {number}" for number in range(entries)]
    inputs = ScheduleInputs(names, names, [], [], 16_000, 0, 0, 0)
    schedule = Schedule(table_options(4, "jolly_cat", None), 0, inputs)
    for entry in range(entries):
        rivals = np.concatenate([block.rivals for block in schedule.mixed(entry)])
        for seat in rivals.T:
            met = np.bincount(seat, minlength=entries) / 16_000
            assert met[entry] == (entries == 1)
            assert np.delete(met, entry) == pytest.approx(1 / max(entries - 1, 1), abs=0.015)
        assert (np.diff(np.sort(rivals)) > 0).all() == (entries >= 4)


def test_two_entries_at_several_sizes_win_what_they_exactly_should(tmp_path):
    board = leaderboard(
        "careful:3", "keep", out=tmp_path, games=10_000, players="4-5", seed=1, **QUICK
    )
    best = board.entries[0]
    exact = evaluate("careful:3", vs="keep", exact=True, tokens=1).results[0].win_rate
    assert agrees(best.by_players["4"].win_rate, exact, 10_000)
    assert best.win_rate == pytest.approx(np.mean([r.win_rate for r in best.by_players.values()]))
    assert (board.players, board.fair_share) == ((4, 5), pytest.approx(0.225))


def test_one_entry_and_a_hundred_both_make_a_board(tmp_path):
    (alone,) = leaderboard("keep", out=tmp_path / "one", games=40, **QUICK).entries
    assert (alone.rank, alone.rank_ci95, alone.head_to_head) == (1, (1, 1), {})
    assert alone.ci95[0] < 0.25 < alone.ci95[1]
    many = [f"{word}:{rank}" for word in ("careful", "threshold") for rank in range(10)] * 5
    board = leaderboard(many, out=tmp_path / "many", games=200, **QUICK)
    assert len({entry.name for entry in board.entries if entry.status == "ok"}) == 100


@pytest.mark.parametrize("rank_by", ["panel", "gain"])
def test_panel_and_gain_do_not_depend_on_the_other_entries(tmp_path, rank_by):
    table = {
        "games": 8000,
        "seed": 2,
        "tokens": 1,
        "workers": 1,
        "rank_by": rank_by,
        "adjust": False,
    }
    few = leaderboard("random", "careful:3", out=tmp_path / "a", **table).entries
    more = leaderboard(FIVE, out=tmp_path / "b", **table).entries
    assert [entry.name for entry in few] == ["careful:3", "random"]
    for entry in few:
        (same,) = (other for other in more if other.name == entry.name)
        assert (same.panel, same.by_panel, same.gain) == (entry.panel, entry.by_panel, entry.gain)
    scores = [-entry.panel.win_rate if rank_by == "panel" else entry.gain for entry in more]
    assert scores == sorted(scores) and [entry.score for entry in more] == list(map(abs, scores))


def test_entries_that_play_alike_are_flagged(tmp_path):
    def disguised(view):
        return 0.999 if view.card < 4 else 0.001

    board = leaderboard(disguised, "threshold:4", "careful:4", out=tmp_path, games=40, **QUICK)
    flags = {entry.name: (entry.plays_like, entry.plays_like_shipped) for entry in board.entries}
    assert flags == {
        "disguised": (("threshold:4",), ("threshold:4",)),
        "threshold:4": (("disguised",), ()),
        "careful:4": ((), ()),
    }


def test_a_new_board_draws_a_seed_and_keeps_it(tmp_path, played):
    first = leaderboard(FIVE, out=tmp_path / "a", games=400, **QUICK)
    played.clear()
    assert leaderboard(FIVE[::-1], out=tmp_path / "a", games=400, **QUICK) == first
    assert not played
    assert leaderboard(FIVE, out=tmp_path / "b", games=400, **QUICK).seed != first.seed
    assert leaderboard(FIVE, out=tmp_path / "c", games=400, seed=first.seed, **QUICK) == first
    with pytest.raises(ValueError, match="has another seed, not"):
        leaderboard(FIVE, out=tmp_path / "a", seed=first.seed + 1, **QUICK)
    with pytest.raises(ValueError, match="has tokens = 1, not 2"):
        leaderboard(FIVE, out=tmp_path / "a", **(QUICK | {"tokens": 2}))
    assert (
        leaderboard("keep", out=tmp_path / "a", games=4, seed=1, overwrite=True, **QUICK).seed == 1
    )


def test_damaged_games_give_the_right_board_or_a_clear_error(tmp_path):
    def reopen(data):
        (private_folder(tmp_path) / "games.sqlite").write_bytes(data)
        (tmp_path / "results.json").write_text("{}")
        return leaderboard("keep", "random", out=tmp_path, games=80, **QUICK)

    leaderboard("keep", "random", out=tmp_path, games=80, **QUICK)
    whole, rng, refused = (
        (private_folder(tmp_path) / "games.sqlite").read_bytes(),
        random.Random(0),
        0,
    )
    right, used = reopen(whole), [k for k, byte in enumerate(whole) if byte]
    for attempt in range(80):
        data, at = bytearray(whole), rng.choice(used)
        data[at] ^= rng.randrange(1, 256)
        try:
            assert reopen(data if attempt % 8 else data[:at]) == right
        except (UsageError, OSError) as error:
            assert "games.sqlite" in str(error)
            refused += 1
    assert refused > 20


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ods"], "did you mean odds"),
        (["careful:99"], "the rank T"),
        (["keep"] * 501, "1 to 500 entries"),
        (["keep", "--players", "4-11"], "players must be"),
        (["keep", "--games", 10**9], "games must be"),
        (["keep", "--time-limit", 0], "time_limit must be"),
        (["keep", "--workers", 0], "workers must be"),
        (["keep", "--rank-by", "gain", "--players", 7], "too large for exact"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, jollycat, arguments, cause):
    assert cause in jollycat("leaderboard", *arguments, "--out", tmp_path / "out").mistake
    assert not (tmp_path / "out").exists()


def test_a_board_is_not_written_among_its_entries(tmp_path):
    (tmp_path / "a.py").write_text("def policy(v): return 0")
    with pytest.raises(ValueError, match="--out"):
        leaderboard(tmp_path, out=tmp_path, **QUICK)


def test_numpy_numbers_are_numbers(tmp_path):
    numbers = {"games": np.int64(8), "memory_limit": np.int64(512), "time_limit": np.float32(2)}
    assert leaderboard("keep", out=tmp_path, seed=np.int64(1), **numbers, **QUICK).games == 8


def test_somebody_elses_page_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ValueError, match="--overwrite"):
        leaderboard("keep", out=tmp_path, **QUICK)
    assert (tmp_path / "index.html").read_text() == "mine"
