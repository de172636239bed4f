"""A rule-based agent: a function from what a seat sees to whether it exchanges.

The file is also a spec: `jollycat evaluate examples/rule_agent.py`.
"""

import argparse

from jollycat_agents import evaluate
from jollycat_env import View


def policy(view: View) -> bool:
    """Trade, or as dealer draw. A probability would do as well as a bool."""
    assert view.card is not None and view.dealt is not None  # a seat that acts is in
    if view.moves and view.moves[-1].kind == "trade" and view.card > view.dealt:
        return False  # the left-hand neighbour is now stuck with a lower card
    return view.card < {2: 5, 3: 4}.get(view.living, 3)  # in a crowd, someone else is lower


def main(argv: list[str] | None = None) -> dict[str, float]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    args = parser.parse_args(argv)

    results = evaluate(policy, vs=["random", "careful:4"], games=args.games).results
    for result in results:
        low, high = result.ci95
        print(f"Against {result.opponent}: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    return {result.opponent: result.win_rate for result in results}


if __name__ == "__main__":
    main()
