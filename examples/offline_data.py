"""Collect each seat's transitions into an .npz file, for offline learning.

A transition runs from one of a seat's decisions to its next, or to the end of the game, and holds
all that the seat earned in between. Each table plays one whole game.
"""

import argparse
from pathlib import Path

import numpy as np

import jollycat_env
from jollycat_agents import load_policy


def play(agent: str, games: int, explore: float, seed: int) -> dict[str, np.ndarray]:
    """Every decision, in the order of play."""
    env, policy = jollycat_env.BatchEnv(games), load_policy(agent)
    step, rng = env.reset(seed=seed), np.random.default_rng(seed)
    playing, steps = np.ones(games, bool), []
    while playing.any():
        chances = policy.probabilities(step.observation, step.action_mask) * step.action_mask
        chances = chances / chances.sum(1, keepdims=True)
        chances = (1 - explore) * chances + explore * step.action_mask / 2
        exchange = step.action_mask[:, 1:].argmax(1) + 1
        action = np.where(rng.random(games) < chances[:, 0], 0, exchange)
        after = env.step(action)
        columns = {
            "game": np.arange(games),
            "seat": step.seat,
            "observation": step.observation,
            "action_mask": step.action_mask,
            "action": action,
            "probability": chances[np.arange(games), action],
            "rewards": after.rewards,
            "cut_short": after.truncated,
        }
        steps.append({name: column[playing] for name, column in columns.items()})
        playing &= ~(after.terminated | after.truncated)
        step = after
    return {name: np.concatenate([columns[name] for columns in steps]) for name in steps[0]}


def transitions(decisions: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The decisions by game and seat, each with its reward and the same seat's next decision."""
    data = dict(decisions)
    rewards, cut_short = data.pop("rewards"), data.pop("cut_short")
    reward = np.zeros(len(rewards), np.float32)
    to_come = np.zeros((data["game"].max() + 1, rewards.shape[1]), np.float32)
    for row in reversed(range(len(rewards))):
        game, seat = data["game"][row], data["seat"][row]
        to_come[game] += rewards[row]
        reward[row], to_come[game, seat] = to_come[game, seat], 0
    order = np.lexsort((data["seat"], data["game"]))
    data = {name: column[order] for name, column in (data | {"reward": reward}).items()}
    last = np.append((np.diff(data["game"]) != 0) | (np.diff(data["seat"]) != 0), True)
    data["truncated"] = last & np.isin(data["game"], decisions["game"][cut_short])
    data["terminated"] = last & ~data["truncated"]
    for name in ("observation", "action_mask"):
        data[f"next_{name}"] = np.roll(data[name], -1, 0) * ~last[:, None]
    return data


def main(argv: list[str] | None = None) -> Path:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="careful:4", help="any agent without memory or history")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--explore", type=float, default=0.2, help="the share of random actions")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/offline_data.npz"))
    args = parser.parse_args(argv)
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another --out")

    data = transitions(play(args.agent, args.games, args.explore, args.seed))
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with args.out.open("xb") as file:
        np.savez_compressed(file, **data)
    print(f"{args.out}: {len(data['action']):,} transitions from {args.games:,} games")
    return args.out


if __name__ == "__main__":
    main()
