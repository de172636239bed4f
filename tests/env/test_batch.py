import dataclasses
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from jollycat_env import BatchEnv, Rules, decode

SHARED = 12_301  # enough tables for three threads, in uneven parts


def run(batch, steps=150, **start):
    """Every field of every step, by table, when each seat exchanges its low cards."""
    now, log = batch.reset(seed=4, **start), []
    for _ in range(steps):
        low = now.observation[:, :4].any(1)
        now = batch.step(low * (1 + now.action_mask[:, 2]))
        log.append(np.column_stack(dataclasses.astuple(now)))
    return np.stack(log, axis=1)


def test_a_stream_plays_the_same_games_at_any_table_of_any_batch():
    plain, chosen = run(BatchEnv(6)), run(BatchEnv(3), streams=[5, 2, 5])
    assert np.array_equal(chosen, plain[[5, 2, 5]])
    assert not np.array_equal(plain[0], plain[1])


def test_streams_may_span_all_64_bits():
    streams = [0, 2**64 - 1]
    as_array = run(BatchEnv(2), 5, streams=np.array(streams, np.uint64))
    assert np.array_equal(run(BatchEnv(2), 5, streams=streams), as_array)


@pytest.mark.parametrize("options", [{"threads": 3}, {"threads": 9}, {"reuse_arrays": True}])
def test_threads_and_reused_arrays_change_no_result(options):
    assert np.array_equal(run(BatchEnv(SHARED, **options), 6), run(BatchEnv(SHARED), 6))


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "i4", "i8", ">i8", "u8"])
@pytest.mark.parametrize("form", ["plain", "strided", "read-only"])
def test_actions_may_come_in_any_array_of_whole_numbers(dtype, form):
    actions = np.array([1, 0, 1], dtype)
    actions = actions.repeat(2)[::2] if form == "strided" else actions
    actions.flags.writeable = form != "read-only"
    batch, reference = BatchEnv(3), BatchEnv(3)
    batch.reset(seed=0), reference.reset(seed=0)
    assert np.array_equal(batch.step(actions).observation, reference.step([1, 0, 1]).observation)


@pytest.mark.parametrize("on_illegal", ["raise", "keep"])
@pytest.mark.parametrize("action", [256, 257, -255, 2**32, 2**63 + 1])
def test_a_large_action_is_not_taken_for_its_last_byte(on_illegal, action):
    batch = BatchEnv(1, on_illegal=on_illegal)
    batch.reset(seed=0)
    with pytest.raises(ValueError, match=f"action {action} is not legal"):
        batch.step(np.array([action]))


@pytest.mark.parametrize("reuse", [False, True])
def test_arrays_are_reused_only_on_request(reuse):
    batch = BatchEnv(3, reuse_arrays=reuse)
    first, second = batch.reset(seed=0), batch.step([0, 0, 0])
    for name, array in vars(first).items():
        assert np.shares_memory(array, getattr(second, name)) == reuse


def test_a_table_that_is_not_active_waits_untouched():
    batch = BatchEnv(2, reward="tokens")
    first, before = batch.reset(seed=0), batch.state()
    for _ in range(4):
        now = batch.step([0, 99], active=[True, False])
    assert np.array_equal(batch.state()[1], before[1])
    assert np.array_equal(now.observation[1], first.observation[1])
    assert now.rewards.any(1).tolist() == [True, False]
    assert [batch.last_round(table) is None for table in range(2)] == [False, True]
    assert not batch.step([0, 0], active=[False, False]).rewards.any()


def test_a_refused_action_changes_no_table():
    batch = BatchEnv(3, reuse_arrays=True)
    now = batch.reset(seed=0)
    rows, before = now.observation.copy(), batch.state()
    with pytest.raises(ValueError, match="at table 2"):
        batch.step([1, 0, 2])
    assert np.array_equal(batch.state(), before)
    assert np.array_equal(now.observation, rows)


def test_illegal_actions_are_flagged_by_table():
    batch = BatchEnv(3, on_illegal="keep")
    batch.reset(seed=0)
    assert batch.step([0, 1, 2]).illegal_action.tolist() == [False, False, True]


def test_a_finished_table_starts_anew_and_keeps_its_ending_until_its_next_move():
    batch = BatchEnv(1, 2, rules="le_her")
    batch.reset(seed=0)
    batch.step([0])
    now = batch.step([0])
    assert now.terminated[0]
    assert decode(now.observation[0], "le_her").tokens == (1, 1)
    batch.step([0], active=[False])
    (loser,) = batch.last_round(0).paid
    assert decode(batch.final_observations(0)[loser], Rules.load("le_her")).tokens == (0, 1)
    batch.step([0])
    assert batch.last_round(0) is None
    with pytest.raises(ValueError, match="did not finish"):
        batch.final_observations(0)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_work_after_a_fork():
    batch = BatchEnv(SHARED, threads=2)
    expected = run(batch, 5)

    def in_child():
        assert np.array_equal(run(batch, 5), expected)

    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_threaded_batches_may_be_stepped_at_the_same_time():
    def play(threads):
        batch = BatchEnv(SHARED, threads=threads)
        step = batch.reset(seed=1)
        for _ in range(50):
            step = batch.step(1 + step.action_mask[:, 2])
        return step.observation.tobytes()

    with ThreadPoolExecutor(3) as callers:
        assert set(callers.map(play, [2, 2, 2, 3])) == {play(1)}
