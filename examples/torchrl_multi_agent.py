"""TorchRL's PPO in self-play on the AEC environment: one network plays every seat."""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper, check_env_specs
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import jollycat_env
from jollycat_agents import evaluate, exploit, torch_policy

ROLLOUT = 256
OBSERVATION, LOGITS, VALUE = (("seats", key) for key in ("observation", "logits", "state_value"))


def network(features: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, outputs))


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5120)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    torch.manual_seed(args.seed)

    table = jollycat_env.env(flat=True, reward="tokens")
    env = PettingZooWrapper(
        table, group_map={"seats": table.possible_agents}, use_mask=True, seed=args.seed
    )
    check_env_specs(env)
    features = env.observation_spec[OBSERVATION].shape[-1]
    layers = network(features, 3)
    actor = ProbabilisticActor(
        TensorDictModule(layers, in_keys=[OBSERVATION], out_keys=[LOGITS]),
        in_keys={"logits": LOGITS, "mask": ("seats", "action_mask")},
        out_keys=[env.action_key],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(network(features, 1), in_keys=[OBSERVATION], out_keys=[VALUE])

    # Each move gives every seat a row. Returns run through all the rows, since most tokens are lost
    # while a seat waits. With lmbda=1 they do not lean on the values of those rows, which the
    # critic never learns: only the rows of the seat that acts count in the loss.
    add_advantages = GAE(gamma=0.7, lmbda=1.0, value_network=critic, time_dim=0)
    add_advantages.set_keys(
        reward=env.reward_key,
        done=("seats", "done"),
        terminated=("seats", "terminated"),
        value=VALUE,
    )
    ppo = ClipPPOLoss(actor, critic)
    ppo.set_keys(action=env.action_key, value=VALUE)
    ppo.loss_mask_key = ("seats", "mask")
    optimiser = torch.optim.Adam(ppo.parameters(), lr=1e-2)

    collector = Collector(
        env,
        actor,
        frames_per_batch=ROLLOUT,
        total_frames=args.steps,
        auto_register_policy_transforms=False,
    )
    for rollout in collector:
        with torch.no_grad():
            add_advantages(rollout)
        for _ in range(4):
            losses = ppo(rollout)
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()
    collector.shutdown()

    fresh = args.seed + 10**6  # deals that training has not seen
    agent = torch_policy(layers, outputs="logits", on_illegal="mask")
    result = evaluate(agent, vs="random", games=args.games, seed=fresh)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(agent, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
