"""Self-play PPO in plain PyTorch on BatchEnv, from the rollout to the gradient step."""

import argparse
import math

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

from jollycat_agents import evaluate, exploit, seat_advantages, torch_policy
from jollycat_env import BatchEnv

TABLES, ROLLOUT, BATCH, CLIP = 512, 64, 1024, 0.2


def network(features: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


def masked(logits: torch.Tensor, masks: torch.Tensor) -> Categorical:
    return Categorical(logits=logits.masked_fill(masks == 0, -1e9), validate_args=False)


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2_000_000)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    torch.manual_seed(args.seed)

    env = BatchEnv(TABLES, num_players=4)
    now = env.reset(seed=args.seed + 1)  # evaluation plays the deals of seed 0
    features = now.observation.shape[1]
    actor, critic = network(features, 3), network(features, 1)
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], lr=3e-3)
    updates = math.ceil(args.steps / (TABLES * ROLLOUT))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, updates)

    for _ in range(updates):
        decisions, outcomes = [], []
        for _ in range(ROLLOUT):
            seats = now.seat
            seen, masks = torch.from_numpy(now.observation), torch.from_numpy(now.action_mask)
            with torch.no_grad():
                choice, values = masked(actor(seen), masks), critic(seen)[:, 0]
            actions = choice.sample()
            now = env.step(actions.numpy())
            decisions.append((seen, masks, actions, choice.log_prob(actions)))
            outcomes.append((seats, now.rewards, now.terminated | now.truncated, values.numpy()))

        # A table's next step is another seat's: this links each decision to its own seat's next.
        credit = seat_advantages(*map(np.stack, zip(*outcomes, strict=True)))
        seen, masks, actions, log_probs = map(torch.cat, zip(*decisions, strict=True))
        advantages = torch.from_numpy(credit.advantages / credit.advantages.std()).flatten()
        returns = torch.from_numpy(credit.returns).flatten()
        known = torch.from_numpy(np.flatnonzero(credit.known))

        for rows in known[torch.randperm(len(known))].split(BATCH):
            choice = masked(actor(seen[rows]), masks[rows])
            ratio = (choice.log_prob(actions[rows]) - log_probs[rows]).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            objective = torch.min(ratio * advantages[rows], clipped * advantages[rows])
            error = critic(seen[rows])[:, 0] - returns[rows]
            optimiser.zero_grad()
            (error**2 - objective - 0.02 * choice.entropy()).mean().backward()
            optimiser.step()
        schedule.step()

    policy = torch_policy(actor, outputs="logits", on_illegal="mask")
    result = evaluate(policy, vs="random", games=args.games)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(policy, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
