"""TorchRL's PPO on the native Gymnasium vector environment."""

import argparse

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import jollycat_env  # noqa: F401  (registers JollyCat-v1)
from jollycat_agents import evaluate, exploit, torch_policy

TABLES, ROLLOUT = 256, 4096


def network(features: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, outputs))


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=204_800)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    torch.manual_seed(args.seed)

    tables = gymnasium.make_vec(
        "JollyCat-v1", TABLES, opponents="random", reward="tokens", autoreset_mode="SameStep"
    )
    env = GymWrapper(tables, categorical_action_encoding=True)
    env.set_seed(args.seed)
    features = env.observation_spec["observation"].shape[-1]
    layers = network(features, 3)
    actor = ProbabilisticActor(
        TensorDictModule(layers, in_keys=["observation"], out_keys=["logits"]),
        in_keys=["logits"],
        distribution_class=torch.distributions.Categorical,
        return_log_prob=True,
    )
    critic = ValueOperator(network(features, 1))
    # A token lost is felt in the same round, so a short horizon learns from few steps.
    add_advantages = GAE(gamma=0.5, lmbda=0.9, value_network=critic, average_gae=True)
    ppo = ClipPPOLoss(actor, critic)
    optimiser = torch.optim.Adam(ppo.parameters(), lr=3e-3)

    collector = Collector(
        env,
        actor,
        frames_per_batch=ROLLOUT,
        total_frames=args.steps,
        auto_register_policy_transforms=False,
    )
    for rollout in collector:
        with torch.no_grad():
            decisions = add_advantages(rollout).reshape(-1)
        for _ in range(2):
            for rows in torch.randperm(len(decisions)).split(512):
                losses = ppo(decisions[rows])
                optimiser.zero_grad()
                (
                    losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                ).backward()
                optimiser.step()
    collector.shutdown()

    fresh = args.seed + 10**6  # deals that training has not seen
    policy = torch_policy(layers, outputs="logits", on_illegal="keep")  # trained without masks
    result = evaluate(policy, vs="random", games=args.games, seed=fresh)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(policy, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
