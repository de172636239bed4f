import copy
import dataclasses
import pickle

import pytest

import jollycat_env
from jollycat_env import LastRound, Move

RECORD = LastRound(
    (0, 2, 3), (Move("trade"), Move("blocked", 8), Move("draw")), (0, 3, 0), (), (1,)
)


def played():
    env = jollycat_env.env()
    env.reset(seed=0, options={"dealer": 3, "tokens": [3, 0, 2, 4], "decks": [[3, 0, 8, 0]]})
    assert env.last_round() is None
    for action in [1, 1, 2]:
        env.step(action)
    return env


def record():
    return played().last_round()


def test_the_lazy_record_behaves_as_the_plain_one():
    assert record() == RECORD
    assert record() in {RECORD}
    assert repr(record()) == repr(RECORD)
    assert dataclasses.asdict(record()) == dataclasses.asdict(RECORD)
    assert dataclasses.replace(record(), paid=(0,)) != RECORD
    for clone in [copy.copy(record()), pickle.loads(pickle.dumps(record()))]:
        assert (type(clone), clone) == (LastRound, RECORD)


def test_a_record_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        record().paid = (1,)


def test_a_record_read_late_is_still_that_of_its_round():
    env = played()
    unread = env.last_round()
    for _ in range(8):
        env.step(0)
    env.reset()
    assert unread == RECORD
    assert env.last_round() is None
