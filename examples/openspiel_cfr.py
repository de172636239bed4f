"""Solve Le Her with OpenSpiel's CFR+, and grade the result with our exact tools."""

import argparse

import pyspiel

from jollycat_agents import evaluate, exploit
from jollycat_agents.openspiel import from_openspiel  # this registers the game too


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=30)
    args = parser.parse_args(argv)

    # With player 1 as the dealer, player 0 always moves first.
    game = pyspiel.load_game("jolly_cat", {"players": 2, "rules": "le_her", "dealer": 1})
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(args.iterations):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    utility = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    print(f"The first player wins {(1 + utility) / 2:.5f}; Waldegrave found {11327 / 22100:.5f}")

    agent = from_openspiel(policy, game)
    table = {"players": 2, "rules": "le_her"}
    rate = evaluate(agent, vs="random", exact=True, **table).win_rate
    gain = exploit(agent, **table).gain
    print(f"Against random it wins exactly {rate:.1%}")
    print(f"A best response gains {100 * gain:.3f} points")
    return gain


if __name__ == "__main__":
    main()
