"""A policy with memory plays at each slot as a plain loop would play it alone."""

import copy
import pickle
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import cloudpickle
import numpy as np
import pytest
import torch

from jollycat_agents import load_policy, save_policy
from jollycat_agents.policies.interface import PolicyError, from_exchange
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.policies.loading.user_modules import FILE_MODULE
from jollycat_agents.workers.limits import GENEROUS, AgentFailedError
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import pack_agent
from jollycat_env import Rules, layout

Pair = namedtuple("Pair", "h c")
SLOTS = np.array([0, 3, 4, 17, 500, 79_999])


def cards(rows):
    return rows[:, :11].argmax(1)


def answer(totals, masks):
    return from_exchange(np.asarray(totals, float) % 7 / 7, masks)


class InPlace:
    def initial_state(self, count):
        return np.broadcast_to(np.zeros(1), count)

    def act(self, rows, masks, state):
        state += cards(rows)
        chances = answer(state, masks)
        rows[:], masks[:] = 0, 0
        return chances, state


class Widening:
    def initial_state(self, count):
        return np.zeros(count, np.int8)

    def act(self, rows, masks, state):
        state = state + cards(rows) / 3 + (state.dtype == np.int8)
        return answer(state, masks), state


class OneDict:
    def initial_state(self, count):
        return np.full(count, {"seen": []})

    def act(self, rows, masks, state):
        for row, memory in zip(rows, state, strict=True):
            memory["seen"].append(row)
        return answer([cards(np.array(memory["seen"])).sum() for memory in state], masks), state


class OneDictLater(OneDict):
    def initial_state(self, count):
        return [None] * count

    def act(self, rows, masks, state):
        blank = {"seen": []}
        known = [k for k, memory in enumerate(state) if memory]
        chances = answer(np.zeros(len(rows)), masks)
        chances[known] = super().act(rows[known], masks[known], [state[k] for k in known])[0]
        return chances, [memory or blank for memory in state]


class Nested:
    def initial_state(self, count):
        return {"pair": Pair(np.zeros((count, 2)), np.ones((3, count))), "nothing": None}

    def act(self, rows, masks, state):
        h, c = state["pair"].h + cards(rows)[:, None], state["pair"].c + state["pair"].h[:, 0]
        return answer(h[:, 1] + c[2], masks), state | {"pair": Pair(h, c)}


class TorchLstm(torch.nn.Module):
    on_illegal = "mask"

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.lstm = torch.nn.LSTM(layout.size(Rules()), 3, 2)

    def initial_state(self, count):
        return torch.zeros(2, count, 3), torch.zeros(2, count, 3)

    def act(self, rows, masks, state):
        output, state = self.lstm(torch.as_tensor(rows)[None], state)
        return (9 * output[0]).softmax(1), state


def calls(situations, steps=25):
    rng = np.random.default_rng(0)
    rows, masks = situations()
    seen = np.zeros(len(SLOTS), bool)
    for _ in range(steps):
        who = rng.permutation(len(SLOTS))[: rng.integers(1, len(SLOTS) + 1)]
        picked = rng.integers(len(rows), size=len(who))
        yield rows[picked], masks[picked], SLOTS[who], ~seen[who] | (rng.random(len(who)) < 0.15)
        seen[who] = True


def in_a_plain_loop(policy, situations):
    states, chances = {}, []
    for call in calls(situations):
        for row, mask, slot, fresh in zip(*call, strict=True):
            state = copy.deepcopy(policy.initial_state(1)) if fresh else states[slot]
            with torch.no_grad():
                given, states[slot] = policy.act(row[None].copy(), mask[None].copy(), state)
            legal = np.asarray(given)[0] * mask
            chances.append(legal[1:].sum() / legal.sum())
    assert np.std(chances) > 0.005
    return pytest.approx(chances, abs=1e-5)


def through(memory, situations):
    return np.concatenate([memory.exchange_chances(*call) for call in calls(situations)])


@pytest.mark.parametrize("kind", [InPlace, Widening, OneDict, OneDictLater, Nested, TorchLstm])
def test_each_slot_plays_as_if_alone_and_so_does_a_copy(kind, situations):
    memory, chances = load_agent(kind, Rules()).new_memory(), []
    for call in calls(situations):
        copies = [copy.deepcopy(memory), pickle.loads(cloudpickle.dumps(memory))]
        chances.extend(own := memory.exchange_chances(*call))
        assert all(np.array_equal(other.exchange_chances(*call), own) for other in copies)
    assert chances == in_a_plain_loop(kind(), situations)


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"initial_state": lambda _, count: np.zeros(4)}, "one row for each"),
        ({"initial_state": lambda _, count: 1 / 0}, "raised ZeroDivisionError"),
        ({"act": lambda _, rows, masks, state: masks / 2}, r"not \(probabilities, the new state"),
        ({"act": lambda _, rows, masks, state: (masks / 2, state[:, None])}, "keep its shape"),
        ({"act": lambda _, rows, masks, state: (masks / 2, None)}, "keep its shape"),
        ({"act": lambda _, rows, masks, state: (masks * np.nan, state)}, "no NaN"),
    ],
)
def test_what_cannot_be_played_is_refused_by_name(methods, cause, situations):
    with pytest.raises(PolicyError, match=f"(?s)^agent Odd: .*{cause}"):
        through(load_agent(type("Odd", (InPlace,), methods), Rules()).new_memory(), situations)


def test_a_forbidden_action_can_count_as_keep(situations):
    class Unmasked(InPlace):
        on_illegal, history = "keep", True

        def act(self, rows, masks, state):
            return np.tile([0.6, 0.2, 0.2], (len(rows), 1)), state

    agent = load_agent(Unmasked, Rules())
    assert agent.history
    assert through(agent.new_memory(), situations) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("function", "remembers"),
    [
        (lambda view, memory: 0.5, True),
        (lambda view, *, memory: 0.5, True),
        (lambda view, memory=None: 0.5, False),
        (lambda view, *memory: 0.5, False),
        (lambda memory: 0.5, False),
    ],
)
def test_a_function_remembers_only_with_a_required_memory(function, remembers, situations):
    agent = load_agent(function, Rules())
    assert agent.has_memory == agent.history == remembers
    if remembers:
        rows, *rest = next(calls(situations))
        wide = np.pad(rows, ((0, 0), (0, layout.size(Rules(), True) - rows.shape[1])))
        assert (agent.new_memory().exchange_chances(wide, *rest) == 0.5).all()


@pytest.mark.parametrize(("history", "wanted"), [(True, True), ([1], False), (1, False)])
def test_only_true_asks_for_history(history, wanted):
    methods = {"history": history, "probabilities": lambda *_: None}
    agent = load_agent(type("Both", (InPlace,), methods), Rules())
    assert (agent.history, agent.has_memory) == (wanted, False)


def test_a_policy_file_refuses_memory(tmp_path):
    with pytest.raises(ValueError, match="it has memory"):
        save_policy(TorchLstm(), tmp_path / "m.safetensors")
    assert not list(tmp_path.iterdir())


FOLDER = """
import weakref
import numpy as np

class Total:
    alive = weakref.WeakSet()

    def __deepcopy__(self, memo):
        self.alive.add(other := Total())
        return other

class policy:
    def initial_state(self, count):
        return [Total()] * count

    def act(self, rows, masks, state):
        import limits

        assert len(Total.alive) <= limits.MOST, "old states were kept"
        for total, row in zip(state, rows):
            total.sum = getattr(total, "sum", 0) + row[:11].argmax()
        exchange = np.array([total.sum % 7 / 7 for total in state])
        return np.stack([1 - exchange, exchange, exchange], 1) * masks, state
"""


def test_a_folder_remembers_here_and_in_its_own_process(situations, tmp_path):
    (tmp_path / "agent.py").write_text(FOLDER)
    (tmp_path / "limits.py").write_text(f"MOST = {3 * len(SLOTS)}")
    expected = in_a_plain_loop(InPlace(), situations)
    assert not hasattr(load_policy(tmp_path), "probabilities")
    assert through(load_agent(tmp_path, Rules()).new_memory(), situations) == expected
    packed = pack_agent(tmp_path, "folder")
    with (
        closing(AgentLoader({packed.digest: packed}, Rules(), [4], GENEROUS, trust=False)) as cast,
        ThreadPoolExecutor(3) as threads,
    ):
        agent = cast[packed.digest]
        assert (agent.has_memory, agent.history) == (True, False)
        for _ in range(2):  # the second three fit only if the first three have been freed
            results = threads.map(lambda _: through(agent.new_memory(), situations), range(3))
            assert all(result == expected for result in list(results))
        held = [agent.new_memory() for _ in range(4)]
        with pytest.raises(AgentFailedError, match="old states were kept"):
            [through(memory, situations) for memory in held]


def test_a_pickle_holds_the_classes_that_an_agents_file_defines(situations, tmp_path):
    (tmp_path / "agent.py").write_text(FOLDER.replace("weakref.WeakSet()", "set()"))
    (tmp_path / "limits.py").write_text("MOST = 10_000")
    memory = load_agent(tmp_path, Rules()).new_memory()
    through(memory, situations)
    stored = pickle.dumps(memory)
    del sys.modules[[name for name in sys.modules if name.startswith(FILE_MODULE)][-1]]
    rows, masks, slots, fresh = next(calls(situations))
    question = (rows, masks, slots, fresh & False)
    twin = pickle.loads(stored)
    assert np.array_equal(twin.exchange_chances(*question), memory.exchange_chances(*question))
