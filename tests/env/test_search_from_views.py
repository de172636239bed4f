import itertools
import random
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

import jollycat_env
from jollycat_env import LastRound, Move, Rules, UsageError, View, decode, describe, redeal
from tests.env.test_search import SMALL, K, T, assert_drawn_in_proportion, deal_of, play_on, played
from tests.env.views import EVERY_KIND, moments, view_of

KEPT, TRADED, DREW = Move("keep"), Move("trade"), Move("draw")


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("players", range(2, 11))
def test_every_seat_has_its_view_as_player_0_of_the_redeal(players, history):
    for rules in EVERY_KIND[players - 2 + 9 * history :: 18]:
        for step, env in enumerate(moments(rules, players, 40, history)):
            seat = step * 11 // 3 % players
            view = view_of(env, f"player_{seat}")
            if view.position is None and view.last_round is None:
                with pytest.raises(UsageError, match="does not tell who deals"):
                    redeal(view, rules=rules)
                continue
            fresh = redeal(view, seed=step, rules=rules)
            assert (view_of(fresh), fresh.last_round()) == (view, view.last_round)
            seen, real = fresh.observe("player_0"), env.observe(f"player_{seat}")
            row = seen["observation"]
            np.testing.assert_equal(row, real["observation"][: len(row)])
            np.testing.assert_equal(seen["action_mask"], real["action_mask"])
            to_act = env.possible_agents.index(env.agent_selection)
            assert fresh.agent_selection == f"player_{(to_act - seat) % players}"


@pytest.mark.parametrize("players", [4, 7, 10])
def test_a_seat_to_act_gets_the_same_deal_from_its_view_as_from_the_game(players):
    for seed, env in enumerate(moments(Rules(), players, 150)):
        agent = env.agent_selection
        from_view, from_game = redeal(view_of(env, agent), seed=seed), redeal(env, agent, seed=seed)
        assert deal_of(from_view) == deal_of(from_game)


@pytest.mark.parametrize(("actions", "position"), [((T, T, T), 1), ((T, T, T), 2), ((K, T), 3)])
def test_a_waiting_seats_redeals_are_uniform_over_the_deals_that_give_its_view(actions, position):
    alike, env = defaultdict(Counter), jollycat_env.env(rules=SMALL)
    for deck, count in Counter(itertools.permutations([0, 1, 1, 2, 2, 3, 3], 5)).items():
        env.reset(seed=0, options={"dealer": 3, "decks": [deck]})
        for action in actions:
            env.step(action)
        alike[view_of(env, f"player_{position}")][deck] = count
    seeds, draws = itertools.count(), 300
    samples = []
    for view, deals in alike.items():
        drawn = Counter(deal_of(redeal(view, seed=next(seeds), rules=SMALL)) for _ in range(draws))
        samples.append((deals, drawn))
    assert_drawn_in_proportion(samples)


def test_redeals_of_one_view_play_to_the_end_and_do_not_affect_each_other():
    view = view_of(played([3, 7, 4, 1, 9], [K, K, K, 2, T], history=True))
    one, other = (redeal(view, seed=0) for _ in range(2))
    story = play_on(one, 10_000)
    assert not one.agents
    assert story == play_on(other, 10_000) == play_on(redeal(view, seed=0), 10_000)
    assert story != play_on(redeal(view, seed=1), 10_000)


def accepts(view, rules):
    try:
        fresh = redeal(view, seed=0, rules=rules)
    except UsageError:
        return False
    assert view_of(fresh) == view
    return True


def deals(rules, count):
    cards = [rank for rank, copies in enumerate(rules.copies) for _ in range(copies)]
    return set(itertools.permutations(cards, count))


def test_of_all_hands_and_moves_just_those_that_a_game_gives_are_accepted():
    rules = Rules(copies=(1, 1, 2, 1), block_from=2, tokens=1)
    env, real = jollycat_env.env(rules=rules), set()
    for deck, actions in itertools.product(deals(rules, 5), itertools.product([K, T], repeat=3)):
        env.reset(seed=0, options={"dealer": 3, "decks": [deck]})
        for action in actions:
            env.step(action)
        real |= {view_of(env, agent) for agent in env.agents}
    moves = [KEPT, TRADED, Move("blocked", 2), Move("blocked", 3)]
    views = {
        View(card, dealt, position, 4, position == 3, (1, 1, 1, 1), made)
        for card, dealt, position in itertools.product(range(4), repeat=3)
        for made in itertools.product(moves, repeat=3)
    }
    assert {view for view in views if accepts(view, rules)} == real


@pytest.mark.parametrize("draw_blocked", [False, True])
def test_of_all_last_rounds_just_those_that_a_game_gives_are_accepted(draw_blocked):
    rules = Rules(copies=(2, 1, 1), block_from=2, draw_blocked=draw_blocked, min_players=2)
    env, real = jollycat_env.env(2, rules=rules, history=True), set()
    for deck, first, second in itertools.product(deals(rules, 3), [K, T], [K, 2]):
        env.reset(seed=0, options={"dealer": 1, "decks": [deck, [1, 0, 0]]})
        env.step(first)
        env.step(second)
        real.add(view_of(env))
    moves = itertools.product([KEPT, TRADED, DREW, Move("blocked", 2)], repeat=2)
    views = {
        View(0, 0, 1, 2, True, (5 - (0 in paid), 5 - (1 in paid)), (), record)
        for made, cards, paid in itertools.product(
            moves, itertools.product(range(3), repeat=2), [(), (0,), (1,), (0, 1)]
        )
        for record in [LastRound((0, 1), made, cards, paid, ())]
    }
    assert {view for view in views if accepts(view, rules)} == real


ODD = [None, -1, 0, 1, 3, 11, 200, 2**70, 1.5, "1", (), [1], (None,), (0,) * 4, (9,) * 11, KEPT]
ODD += [(DREW,), (TRADED,) * 12, (Move("blocked"),), (Move("blocked", 99),), (Move("fold"),)]


def test_a_view_with_any_value_changed_is_refused_or_given_back():
    rng, refused = random.Random(0), 0
    for env in moments(Rules(tokens=2), 5, 900):
        view = view_of(env)
        part = view.last_round if view.last_round and rng.random() < 0.5 else view
        name = rng.choice(list(part.__dataclass_fields__))
        value, old = rng.choice(ODD), getattr(part, name)
        if isinstance(old, tuple) and old and rng.random() < 0.5:
            place = rng.randrange(len(old))
            value = (*old[:place], value, *old[place + 1 :])
        changed = replace(part, **{name: value})
        refused += not accepts(
            changed if part is view else replace(view, last_round=changed), env.rules
        )
    assert refused > 600


@pytest.mark.parametrize("use", [redeal, describe])
def test_a_view_that_no_running_game_gives_is_refused_with_its_cause(use):
    view = view_of(played([1, 4, 5, 3, 8]))
    for wrong, cause in [
        (replace(view, card=12), "card must be a whole number from 0 to 10.*pass those as rules="),
        (replace(view, card=2), "contradict each other"),
        (replace(view, moves=(Move("blocked", 5),)), "contradict each other"),
        (replace(view, tokens=(5, 5), living=2), "the number of seats must be"),
        (replace(view, tokens=[5, 5, 5, 5]), "no list"),
        (replace(view, living=3), "living is 3"),
        (view_of(played([4, 4, 7], [K, K], tokens=[1, 0, 0, 2])), "a game that is over"),
    ]:
        with pytest.raises(UsageError, match=cause):
            use(wrong)


def test_the_two_ways_to_call_are_not_mixed():
    env = played([1, 4, 5, 3, 8])
    seen = env.observe("player_0")
    with pytest.raises(UsageError, match="a View needs no agent"):
        redeal(decode(seen), "player_1")
    with pytest.raises(UsageError, match="an environment has its own rules"):
        redeal(env, "player_0", rules="cuckoo")
    with pytest.raises(UsageError, match="agent must be one of"):
        redeal(env)
    for use in (redeal, describe):
        with pytest.raises(UsageError, match=r"decode\(observation\)"):
            use(seen["observation"])
