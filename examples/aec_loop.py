"""Play whole games through PettingZoo's AEC loop, with a random legal action in every seat."""

import argparse
from collections import Counter

import jollycat_env


def main(argv: list[str] | None = None) -> Counter[str]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)

    env = jollycat_env.env(num_players=4)
    for seat, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(args.seed + seat)

    wins: Counter[str] = Counter()
    for game in range(args.games):
        env.reset(seed=args.seed if game == 0 else None)  # without a seed: the next game
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            if terminated or truncated:
                wins[agent] += reward > 0
                env.step(None)
            else:
                assert observation is not None
                env.step(env.action_space(agent).sample(observation["action_mask"]))

    for agent in env.possible_agents:
        print(f"{agent} won {wins[agent]} of {args.games} games")
    return wins


if __name__ == "__main__":
    main()
