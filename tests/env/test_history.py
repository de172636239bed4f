import copy
import dataclasses
import pickle

import numpy as np
import pytest

from jollycat_env import BatchEnv, LastRound, Rules, UsageError, decode, env, layout, redeal
from tests.env.playing import AecTable, read_state
from tests.model import Model

PLAIN, WIDE = layout.size(Rules()), layout.size(Rules(), history=True)


def seen_from(record, seat, players):
    if record is None:
        return None

    def turned(seats):
        return tuple((other - seat) % players for other in seats)

    paid, returned = (tuple(sorted(turned(seats))) for seats in (record.paid, record.returned))
    return LastRound(turned(record.seats), record.moves, record.cards, paid, returned)


def rows(game):
    return np.array([game.observe(agent)["observation"] for agent in game.possible_agents])


def move(game, rng):
    return int(rng.choice(np.flatnonzero(game.observe(game.agent_selection)["action_mask"])))


def is_over(game):
    return game.terminations["player_0"] or game.truncations["player_0"]


@pytest.mark.parametrize("players", range(4, 11))
def test_the_history_is_the_last_round_as_each_seat_counts_and_changes_nothing_else(players):
    game, plain = env(players, history=True), env(players)
    batch, rng = BatchEnv(1, players, history=True), np.random.default_rng(players)
    game.reset(seed=players), plain.reset(seed=players)
    step = batch.reset(seed=players)
    for _ in range(2):
        while not is_over(game):
            assert game.observation_space("player_0").contains(game.last()[0])
            assert (step.observation[0] == game.last()[0]["observation"]).all()
            action = move(game, rng)
            game.step(action), plain.step(action)
            step, seen = batch.step([action]), rows(game)
            assert (seen[:, :PLAIN] == rows(plain)).all()
            record = game.last_round()
            for seat, row in enumerate(seen):
                assert decode(row).last_round == seen_from(record, seat, players)
        assert (batch.final_observations(0) == seen).all()
        game.reset(), plain.reset()
        assert not rows(game)[:, PLAIN:].any()


@pytest.mark.parametrize("players", range(4, 11))
def test_the_history_agrees_with_the_plain_model(players):
    rules = Rules(tokens=2, jolly_pair="next_lowest_pays", draw_blocked=True)
    table, rng = (
        AecTable(players, seed=players, rules=rules, history=True),
        np.random.default_rng(0),
    )
    model = Model(rules, players, read_state(table.state(), players, rules)[0])
    while model.winner is None:
        model.deal(read_state(table.state(), players, rules)[1])
        for _ in model.order:
            action = move(table.env, rng)
            table.step(action), model.play(action)
        for seat, row in enumerate(table.observations()):
            assert decode(row, rules).last_round == seen_from(model.last_round, seat, players)


def after_one_round(deck, actions):
    game = env(history=True)
    game.reset(seed=0, options={"dealer": 3, "decks": [deck, [1, 2, 3, 4, 5]]})
    for action in actions:
        game.step(action)
    return rows(game)


@pytest.mark.parametrize(
    ("actions", "deck", "other"),
    [
        ([0, 0, 0, 2], [3, 4, 5, 1, 6], [3, 4, 5, 2, 6]),  # the dealer's discard
        ([1, 1, 1, 2], [1, 4, 5, 3, 6], [2, 4, 5, 3, 6]),  # one that went round the table first
        ([0, 1, 0, 0], [3, 4, 5, 1, 6], [3, 4, 5, 1, 7]),  # the top of the deck
    ],
)
def test_a_card_that_the_table_did_not_see_leaves_no_trace_in_the_history(actions, deck, other):
    seen = after_one_round(deck, actions)
    assert seen[:, PLAIN:].any()
    assert (seen == after_one_round(other, actions)).all()


def test_a_redealt_copy_keeps_the_history_and_no_secret_of_the_round_before():
    copies = []
    for discard in (1, 2):
        game = env(history=True)
        game.reset(seed=0, options={"dealer": 3, "decks": [[3, 4, 5, discard, 6]]})
        for action in (0, 0, 0, 2):
            game.step(action)
        copies.append(redeal(game, "player_1", seed=5))
        assert (rows(copies[-1])[:, PLAIN:] == rows(game)[:, PLAIN:]).all()
    assert copies[0]._game.records.tobytes() == copies[1]._game.records.tobytes()


def test_a_decoded_view_is_an_ordinary_frozen_dataclass():
    view = decode(after_one_round([3, 9, 5, 1, 6], [1, 0, 1, 2])[1])
    built = dataclasses.replace(view, last_round=dataclasses.replace(view.last_round))
    assert {view, built, copy.deepcopy(view), pickle.loads(pickle.dumps(view))} == {built}
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.card = 0


def test_a_view_pickled_without_a_last_round_has_none():
    stored = b"cjollycat_env.view\nView\n)\x81(K\x01K\x02K\x00K\x02\x89(K\x01K\x01t)lb."
    assert dataclasses.astuple(pickle.loads(stored)) == (1, 2, 0, 2, False, (1, 1), (), None)


@pytest.mark.parametrize("field", ["last_position", "last_card", "last_kept", "last_shown"])
def test_a_history_that_contradicts_itself_is_refused(field):
    row = after_one_round([3, 4, 5, 1, 6], [0, 0, 0, 2])[0]
    row[layout.slices(Rules())[field].stop - 1] = 1
    with pytest.raises(UsageError, match="contradict"):
        decode(row)


def test_a_policy_gets_the_history_only_if_it_asks():
    wide = after_one_round([3, 4, 5, 1, 6], [0, 0, 0, 2])
    plain = layout.as_rows(wide, Rules())
    assert plain.flags.carray
    assert (plain == wide[:, :PLAIN]).all()
    assert layout.as_rows(wide, Rules(), history=True).shape == (4, WIDE)
    with pytest.raises(UsageError, match="with history"):
        layout.as_rows(plain, Rules(), history=True)


def test_history_must_be_true_or_false():
    with pytest.raises(UsageError, match="history"):
        env(history="yes")
