import itertools
import threading
from dataclasses import replace

import numpy as np
import pytest
import torch

import jollycat_env
from jollycat_agents import Actor, Pool, UsageError, compare, evaluate, load_policy
from jollycat_agents.grading import stand_in
from jollycat_agents.play.replay_file import read_replay
from jollycat_env import Rules
from tests.grading.actors import Moody, coverage, exchange, moody, playing_as

SHORT = {"vs": "careful:4", "tokens": 2}


def one(agent, **request):
    return evaluate(agent, **request).results[0]


def half_width(interval):
    return 50 * (interval[1] - interval[0])


@pytest.mark.parametrize("players", range(4, 11))
def test_an_actor_plays_as_in_a_plain_loop(players, tmp_path):
    log, games, rules = [], 2 * players, Rules(tokens=2)
    table = {"players": players, "rules": rules, "games": games, "adjust": False}
    actor = moody(log, history=True)
    result = one(actor, vs="careful:3", **table, replays=tmp_path, replay_games=games)
    seeds, careful = list(dict.fromkeys(log)), load_policy("careful:3", rules)
    env, wins = jollycat_env.env(players, rules=rules, history=True), 0
    for seed, path in zip(seeds, sorted(tmp_path.iterdir()), strict=True):
        replay = read_replay(path)
        env.reset(options={"dealer": replay.dealer, "decks": [r.deck for r in replay.rounds]})
        own, agent = f"player_{replay.names.index('Moody')}", Moody(seed)
        for seat in env.agent_iter():
            seen, reward, done, _, _ = env.last()
            row, mask = seen["observation"], seen["action_mask"]
            if done:
                wins += seat == own and reward == 1
                assert (reward == 1) == (seat == f"player_{replay.result.winner}")
                env.step(None)
            elif seat == own:
                env.step(agent.act(row, mask))
            else:
                env.step(careful.probabilities(row[None, :80], mask[None]).argmax())
    assert (result.win_rate, result.decisions) == (wins / games, len(log))


def test_by_default_it_plays_200_games_and_is_asked_nothing_else():
    log = []
    result = one(moody(log), **SHORT)
    assert (result.games, result.method, result.decisions) == (200, "adjusted", len(log))
    assert len(set(log)) == 200


def test_each_seat_and_game_has_a_seed_of_its_own_which_the_evaluations_seed_repeats():
    def seeds(seed):
        log = []
        evaluate(moody(log), vs=moody(log), tokens=1, games=40, seed=seed, adjust=False)
        return log

    first, again, other = map(seeds, (0, 0, 1))
    assert first == again
    assert len({*first, *other}) == 2 * 40 * 4
    assert min(first) >= 0 and max(first) < 2**32


def test_results_depend_on_neither_concurrency_nor_workers(tmp_path):
    (tmp_path / "agent.py").write_text(
        "from jollycat_agents import Actor\nfrom tests.grading.actors import Moody\n"
        "policy = Actor(Moody, concurrency=3)"
    )
    match = {"vs": Pool({"random": 1, "keep": 2}), "tokens": 2, "games": 100}
    alone = one(moody(), **match)
    assert one(moody(concurrency=7), **match) == alone
    assert one(tmp_path, **match, workers=2) == alone


def test_so_many_games_wait_on_it_at_once():
    everyone, lock, waiting = threading.Barrier(4, timeout=30), threading.Lock(), [0, 0]
    calls = itertools.count()

    def act(observation, mask):
        with lock:
            waiting[0] += 1
            waiting[1] = max(waiting)
        if next(calls) < 4:
            everyone.wait()
        with lock:
            waiting[0] -= 1
        return 0

    one(Actor(lambda seed: act, concurrency=4), **SHORT, games=20, adjust=False)
    assert waiting == [0, 4]


def test_one_object_that_make_resets_plays_each_game_to_its_end():
    shared = Moody(0)

    def make(seed):
        shared.__init__(seed)
        return shared

    assert one(Actor(make), **SHORT) == one(moody(), **SHORT)


def test_an_actor_can_be_compared_seated_and_pooled():
    rules = Rules(tokens=2)
    actor, sample = playing_as("careful:3", rules=rules), {"rules": rules, "games": 120}
    same = compare(actor, "careful:3", **sample)
    assert (same.difference, same.decisions[0]) == (0, same.decisions[1])
    for lineup in (lambda x: {"seats": [x, "keep", x]}, lambda x: {"vs": Pool([x, "keep"])}):
        theirs, ours = (one("random", **lineup(x), **sample) for x in (actor, "careful:3"))
        assert theirs.seat_win_rates != ours.seat_win_rates  # its stand-in is another agent
        assert (theirs.plain_win_rate, theirs.mean_rounds) == (
            ours.plain_win_rate,
            ours.mean_rounds,
        )


def test_a_precision_is_planned_from_unscored_games_of_its_own():
    log = []
    result = one(moody(log), **SHORT, precision=1)
    assert len(set(log)) == 200 + result.games
    assert 0.5 < half_width(result.ci95) < 1.1


def test_it_is_graded_under_rules_that_ppo_does_not_fit():
    match = {"vs": "random", "rules": "cuckoo", "players": 3}
    result = one(playing_as("careful:5", rules="cuckoo"), **match)
    assert result.ci95[0] < one("careful:5", **match).win_rate < result.ci95[1]
    assert half_width(result.ci95) < 2


def test_repeated_calls_fit_no_new_baseline_even_against_changing_opponents():
    one(moody(), vs=lambda view: view.card < 3, tokens=2, games=8)
    fitted = stand_in._baselines.cache_info().misses
    one(lambda view: 0.5, vs=lambda view: 0.99 * (view.card < 3), tokens=2, games=8, seed=1)
    assert stand_in._baselines.cache_info().misses == fitted


@pytest.mark.parametrize("form", [np.int64, np.atleast_1d, torch.tensor, float])
def test_an_action_may_come_as_libraries_give_it(form):
    actor = Actor(lambda seed: lambda row, mask: form(exchange(mask) * int(row[:4].any())))
    sample = SHORT | {"games": 20, "adjust": False}
    assert one(actor, **sample) == one("threshold:4", **sample)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (1, 'mask forbids.*on_illegal="keep"'),
        (True, "returned True, not the action"),
        (None, "returned None"),
        (3, "returned 3"),
        (np.array([0.5, 0.5, 0]), "not the action"),
        ((0, None), r"return \[0\]"),
    ],
)
def test_anything_but_a_legal_action_is_refused(answer, cause):
    with pytest.raises(UsageError, match=cause):
        one(Actor(lambda seed: lambda row, mask: answer), **SHORT, adjust=False)


def test_forbidden_actions_may_count_as_keep_and_are_counted():
    actor = Actor(lambda seed: lambda row, mask: 3 - exchange(mask), on_illegal="keep")
    result, keep = (one(agent, **SHORT, games=40, adjust=False) for agent in (actor, "keep"))
    assert result.illegal_actions == result.decisions > 0
    assert replace(result, illegal_actions=0) == keep


@pytest.mark.parametrize(
    "request_",
    [
        lambda: Actor(Moody(0)),
        lambda: Actor(Moody, concurrency=0),
        lambda: Actor(Moody, on_illegal="mask"),
        lambda: evaluate(Moody(0)),
        lambda: evaluate(moody(), exact=True),
        lambda: evaluate(Actor(lambda seed: 4), adjust=False),
    ],
)
def test_a_mistake_with_an_actor_is_explained(request_):
    with pytest.raises(UsageError, match=r"Actor|concurrency|on_illegal|make gave"):
        request_()


class Stopping(Moody):
    """Raises at its third decision in the game of this number."""

    def __init__(self, seed, games, fatal, error):
        super().__init__(seed)
        self.left, self.error = 3 if next(games) == fatal else -1, error

    def act(self, observation, mask):
        self.left -= 1
        if not self.left:
            raise self.error
        return super().act(observation, mask)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), KeyError("lost")], ids=repr)
def test_a_stop_keeps_the_figures_of_the_games_before_it(error):
    games, match = itertools.count(), {"vs": "careful:4", "tokens": 3}
    with pytest.raises((KeyboardInterrupt, UsageError)) as caught:
        evaluate(Actor(lambda seed: Stopping(seed, games, 45, error)), **match)
    (result,) = caught.value.partial.results
    assert caught.value.partial.partial
    assert replace(result, decisions=0) == replace(one(moody(), **match, games=44), decisions=0)
    if isinstance(error, KeyError):
        assert "in game 45" in str(caught.value) and "decision 3" in str(caught.value)
        assert "KeyError: 'lost' (test_actors.py, line" in str(caught.value)


def test_games_that_end_ahead_of_an_unfinished_one_do_not_count():
    calls = itertools.count()

    class Interrupted(Moody):
        def act(self, observation, mask):
            if next(calls) == 300:
                raise KeyboardInterrupt
            return super().act(observation, mask)

    with pytest.raises(KeyboardInterrupt) as caught:
        evaluate(Actor(Interrupted, concurrency=16), **SHORT, adjust=False)
    (result,) = caught.value.partial.results
    whole = one(moody(), **SHORT, games=result.games, adjust=False)
    assert replace(result, decisions=0) == replace(whole, decisions=0)


def test_a_long_job_of_a_quick_actor_says_its_time(jollycat, tmp_path):
    (tmp_path / "quick.py").write_text(
        "import itertools\nfrom jollycat_agents import Actor\ncalls = itertools.count()\n"
        "policy = Actor(lambda seed: lambda row, mask: 0 if next(calls) < 2000 else 1 / 0)"
    )
    asked = ("--vs", "keep", "--no-adjust", "--games", 1_000_000, "--workers", 1)
    assert "first answers, that takes" in jollycat("evaluate", tmp_path / "quick.py", *asked).err


def test_the_command_says_the_cost_first_and_shows_partial_figures(jollycat, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import itertools, time\nfrom jollycat_agents import Actor\ncalls = itertools.count()\n"
        "def act(row, mask):\n    call = next(calls)\n    time.sleep(0.05 * (call < 12))\n"
        "    return 0 if call < 400 else 1 / 0\npolicy = Actor(lambda seed: act)"
    )
    ran = jollycat("evaluate", tmp_path / "slow.py", "--vs", "keep", "--no-adjust")
    said = ran.err.splitlines()
    assert said[0].startswith("To do: 200 games, with about 3,400 decisions")
    assert "first answers, that takes about" in said[1] and "minute" in said[1]
    assert (ran.status, "partial" in ran.out, "ZeroDivisionError" in said[-1]) == (2, True, True)


def test_a_slow_function_has_its_cost_said_and_keeps_its_games_at_ctrl_c(jollycat, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\ncalls = 0\ndef policy(view):\n    global calls\n    calls += 1\n"
        "    time.sleep(0.02 * (calls < 3))\n    if calls > 3000:\n"
        "        raise KeyboardInterrupt\n    return view.card < 4"
    )
    ran = jollycat("evaluate", tmp_path / "slow.py", "--vs", "keep", "--games", 400, "--json")
    assert "400 games, with about 6,800 decisions" in ran.err and "minutes" in ran.err
    assert (ran.status, '"partial": true' in ran.out, '"games": 128' in ran.out) == (
        130,
        True,
        True,
    )


def test_200_games_grade_a_good_actor_to_a_point_and_a_half():
    match = {"vs": "odds"}
    for spec, coin in ("odds", 0), ("careful:4", 0), ("careful:3", 0.05):
        assert half_width(one(playing_as(spec, coin, concurrency=200), **match).ci95) <= 1.5
    result = one(playing_as("random", concurrency=200), **match)
    assert half_width(result.ci95) <= 1.1 * half_width(result.plain_ci95)


@pytest.mark.parametrize(("spec", "coin"), [("odds", 0.004), ("careful:3", 0.05)])
def test_the_intervals_of_200_games_hold_the_exact_rate(spec, coin):
    assert coverage(spec, coin, range(60), 200, Rules(tokens=1)) >= 0.93


def test_an_actor_that_was_loaded_from_a_file_is_graded_as_the_file_is(tmp_path):
    source = "from jollycat_agents import Actor\npolicy = Actor(lambda seed: lambda *seen: 0)\n"
    (path := tmp_path / "actor.py").write_text(source)
    few = {"vs": "random", "games": 8, "adjust": False}
    assert evaluate(load_policy(path), **few).results == evaluate(path, **few).results
