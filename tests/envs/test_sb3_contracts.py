"""Each contract of SB3's `VecEnv` and `BaseAlgorithm` is kept, or refused by name."""

import copy
import pickle

import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import EvalCallback, StopTrainingOnMaxEpisodes
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecMonitor

from jollycat_agents import evaluate
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv
from jollycat_env import BatchEnv, decode
from jollycat_env.errors import UsageError
from tests.envs.test_sb3 import ROLLOUT, SMALL, Watching, weights

KEEPS = np.zeros(4, int)


def small(env=None, **settings):
    return SelfPlayPPO("MlpPolicy", env or SelfPlayVecEnv(32), **(SMALL | settings))


def started(*arguments, **options):
    env = SelfPlayVecEnv(4, *arguments, **options)
    env.seed(0)
    env.reset()
    return env


def logged(model, name):
    return model.logger.name_to_value[f"train/{name}"]


@pytest.mark.parametrize("reset", [True, False])
def test_a_loop_of_calls_shorter_than_a_rollout_learns_to_beat_random_opponents(reset):
    model = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(256), seed=0, batch_size=1024)
    for _ in range(36):
        model.learn(2500, reset_num_timesteps=reset)
    assert model.num_timesteps == 4096 * (1 if reset else 36)
    assert evaluate(model, vs=["random"], games=2000, seed=0).results[0].win_rate > 0.55


@pytest.mark.parametrize("schedule", [{}, {"learning_rate": lambda left: 0.008 * left}])
def test_a_short_call_runs_through_a_falling_schedule_and_wastes_no_rollout(schedule):
    model, rates = small(**schedule), []
    model.learn(8 * ROLLOUT + 1)
    assert logged(model, "learning_rate") == 0  # and not below
    watch = Watching(lambda _: rates.append(model.policy.optimizer.param_groups[0]["lr"]))
    model.learn(2 * ROLLOUT, watch, reset_num_timesteps=False)
    assert (rates[-1], logged(model, "learning_rate")) == pytest.approx((0.008, 0.004))


def test_the_call_that_finishes_a_stopped_one_keeps_its_schedule():
    model = small().learn(10 * ROLLOUT, Watching(lambda callback: callback.n_calls < 8 * 16))
    model.learn(2 * ROLLOUT, Watching(lambda c: c.n_calls < 20), reset_num_timesteps=False)
    assert logged(model, "learning_rate") == pytest.approx(0.0008)


def test_a_short_call_goes_on_with_the_games_unless_they_are_seeded_anew(tmp_path):
    model, firsts = small(tensorboard_log=str(tmp_path)).learn(1), []
    watch = Watching(lambda callback: firsts.append(callback.locals["obs_tensor"].numpy()))
    left = model.env.latest.observation
    model.learn(1, watch)
    assert np.array_equal(firsts[0], left)
    model.env.seed(5)
    model.learn(1, watch)
    fresh = SelfPlayVecEnv(32)
    fresh.seed(5)
    assert np.array_equal(firsts[16], fresh.reset())
    assert len(list(tmp_path.iterdir())) == 3


def test_a_loaded_model_takes_numbers_for_its_schedules_and_any_tables(tmp_path):
    small().learn(1).save(tmp_path / "model")
    numbers = {"learning_rate": 1e-4, "ent_coef": 0.0}
    model = SelfPlayPPO.load(tmp_path / "model", SelfPlayVecEnv(8), force_reset=False, **numbers)
    assert logged(model.learn(1, reset_num_timesteps=False), "learning_rate") == 1e-4


def test_set_random_seed_fixes_the_training_that_follows():
    first, second = small(seed=None), small(seed=None)
    second.set_parameters(first.get_parameters())
    for model in (first, second):
        model.set_random_seed(7)
        model.learn(1)
    assert torch.equal(weights(first), weights(second))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_a_model_learns_on_as_the_original_does(duplicate):
    model = small(SelfPlayVecEnv(32, opponents="random")).learn(1)
    twin = duplicate(model)
    assert torch.equal(weights(model.learn(1)), weights(twin.learn(1)))


@pytest.mark.parametrize("rules", ["jolly_cat", "cuckoo"])
def test_predict_never_gives_a_forbidden_action(rules):
    model, env = small(SelfPlayVecEnv(1, rules=rules)), BatchEnv(64, rules=rules)
    step, chosen = env.reset(seed=0), set()
    for _ in range(8):
        assert step.action_mask[0, model.predict(step.observation[0])[0]]
        actions = model.predict(step.observation)[0]
        step = env.step(actions)  # which refuses a forbidden one
        chosen |= set(actions)
    assert chosen == {0, 1, 2}


def test_callbacks_find_the_locals_of_the_library():
    def watch(callback):
        seen = callback.locals
        assert ["terminal_observation" in info for info in seen["infos"]] == list(seen["dones"])
        with torch.no_grad():
            values, log_probs, _ = callback.model.policy.evaluate_actions(
                seen["obs_tensor"], torch.as_tensor(seen["actions"]), seen["action_masks"]
            )
        assert torch.allclose(values, seen["values"], atol=1e-5)
        assert torch.allclose(log_probs, seen["log_probs"], atol=1e-5)

    stop = StopTrainingOnMaxEpisodes(1)
    model = small().learn(10**6, [Watching(watch), stop])
    assert stop.n_episodes >= 32 and model.num_timesteps < 10 * ROLLOUT


def test_one_learners_games_and_the_losses_are_logged_under_the_librarys_names():
    model = small(SelfPlayVecEnv(32, opponents="random"), stats_window_size=7).learn(2 * ROLLOUT)
    assert logged(model, "entropy_loss") < 0 and logged(model, "n_updates") == 2
    assert logged(model, "clip_range") == 0.2 and logged(model, "loss") != 0
    assert len(model.ep_info_buffer) == 7
    assert {round(game["r"], 2) for game in model.ep_info_buffer} <= {1, -0.33}


def test_one_learners_truncated_game_is_credited_with_the_critics_value():
    model = small(SelfPlayVecEnv(32, opponents="keep", max_rounds=2), learning_rate=0.0, gamma=0.5)
    model.policy.value_net.load_state_dict({"weight": torch.zeros(1, 32), "bias": torch.ones(1)})
    model.learn(1)
    assert set(model._credit.returns[model.rollout.dones]) == {0.5}


def test_a_batch_that_strays_past_target_kl_is_not_learned_from():
    model, before = small(target_kl=1e-3), []

    def stray(callback):
        if callback.n_calls == 16:
            model.policy.action_net.bias.data[0] += 3
            before.append(weights(model))

    assert torch.equal(weights(model.learn(1, Watching(stray))), before[0])


@pytest.mark.filterwarnings("ignore:Evaluation environment is not wrapped")
def test_an_eval_callback_needs_tables_of_its_own():
    model = small(SelfPlayVecEnv(32, by_seat=True))
    options = {"eval_freq": 9, "deterministic": False, "verbose": 0}
    judge = EvalCallback(started(opponents="random"), **options)
    model.learn(1, judge)
    assert -0.34 < judge.last_mean_reward <= 1
    with pytest.raises(UsageError, match="an environment of its own"):
        model.learn(1, EvalCallback(model.env, **options))


def test_a_callback_can_replace_the_tables_at_the_start_of_a_rollout():
    model, env, swap = small(), SelfPlayVecEnv(32, 5), Watching(lambda _: None)
    swap._on_rollout_start = lambda: model.set_env(env)
    assert model.learn(1, swap).rollout.rewards.shape[2] == 5


def test_decisions_are_not_carried_into_games_that_have_moved_on():
    model, carried = small().learn(1), []
    watch = Watching(lambda _: carried.append((model.rollout.carried()["seats"] >= 0).any()))
    model.learn(1, watch, reset_num_timesteps=False)
    model.env.advance(np.zeros(32, int))
    model.learn(1, watch, reset_num_timesteps=False)
    assert carried[0] and not carried[-1]


class OwnForward(MaskableActorCriticPolicy):
    def forward(self, obs, *arguments, **options):
        return super().forward(2 * obs, *arguments, **options)


class OwnBuffer(MaskableRolloutBuffer):
    pass


REFUSED = {
    "use_masking": lambda: small().learn(1, use_masking=False),
    "rollout_buffer_class": lambda: small(rollout_buffer_class=OwnBuffer),
    "OwnForward.forward": lambda: SelfPlayPPO(OwnForward, SelfPlayVecEnv(2)).learn(1),
    "set_options": lambda: started().set_options([{}, {}, {}, {"dealer": 1}]),
    "get_images": lambda: started().get_images(),
    "max_rounds": lambda: started().set_attr("max_rounds", 3),
    "set_opponents": lambda: started(opponents="keep").set_attr("opponents", "odds"),
    "set_attr acts on all": lambda: started().set_attr("level", 1, indices=0),
    "set_opponents acts on all": lambda: started(opponents="keep").env_method(
        "set_opponents", "odds", indices=[1, 2]
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_kept_is_refused_by_name(name):
    with pytest.raises(UsageError, match=name):
        REFUSED[name]()


def test_the_unfilled_rollout_buffer_cannot_be_read():
    with pytest.raises(AttributeError, match="fills no rollout_buffer"):
        _ = small().rollout_buffer.rewards


def test_single_environments_take_the_positions_and_give_the_pictures(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = make_vec_env("JollyCat-v1", seed=0)
    env.set_options({"tokens": [1, 2, 3, 4]})
    assert decode(env.reset()[0]).tokens == (1, 2, 3, 4)
    assert env.get_images()[0].ndim == 3
    env.close()


@pytest.mark.parametrize("max_rounds", [3, 1000])
def test_one_learners_infos_tell_how_each_game_ended(max_rounds):
    env = started([4, 5], opponents="random", max_rounds=max_rounds, reward="tokens")
    monitored, games = VecMonitor(copy.deepcopy(env)), 0
    env.reset(), monitored.reset()
    for _ in range(60):
        (*_, dones, infos), expected = env.step(KEEPS), monitored.step(KEEPS)[3]
        for done, info, other in zip(dones, infos, expected, strict=True):
            assert info["TimeLimit.truncated"] is bool(done and max_rounds == 3)
            assert info.get("episode") == ({k: other["episode"][k] for k in "rl"} if done else None)
            games += done
    assert games > 8


def test_self_play_never_asks_for_a_bootstrap_from_another_seats_view():
    env = started(max_rounds=1, by_seat=True)
    infos = [info for _ in range(4) for info in env.step(KEEPS)[3] if info]
    assert [set(info) for info in infos] == [{"terminal_observation"}] * 4


def test_opponents_change_through_env_method_at_every_table_size_or_at_none():
    asked, env = [], started([4, 5], opponents="keep")

    def spy(view):
        asked.append(view)
        return False

    with pytest.raises(UsageError, match="3 agents for 4 seats"):
        env.env_method("set_opponents", [spy] * 3)
    env.reset(), env.step(KEEPS)
    assert not asked
    assert VecMonitor(env).env_method("set_opponents", opponents=spy) == [None] * 4
    env.reset(), env.step(KEEPS)
    assert asked


def test_indices_choose_rows():
    env = started(opponents="keep")
    masks = env.action_masks()
    assert np.array_equal(env.env_method("action_masks", indices=[3, 0]), masks[[3, 0]])
    assert np.array_equal([method() for method in env.get_attr("action_masks")], masks)
    env.set_attr("level", 2)
    assert env.get_attr("level", 1) == [2] and not env.has_attr("depth")
    with pytest.raises(IndexError):
        env.get_attr("level", 4)


@pytest.mark.parametrize("actions", [[0] * 5, [0] * 3, [0, 0, 0, 3], [0.0] * 4])
def test_wrong_actions_move_no_table(actions):
    env, twin = started([4, 5], opponents="random"), started([4, 5], opponents="random")
    with pytest.raises(UsageError, match=r"takes one whole number|is no action"):
        env.step(actions)
    assert np.array_equal(env.step(KEEPS)[0], twin.step(KEEPS)[0])


def test_a_step_before_a_reset_is_refused():
    with pytest.raises(RuntimeError, match=r"call reset\(\)"):
        SelfPlayVecEnv(4).step(KEEPS)
