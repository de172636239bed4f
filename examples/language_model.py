"""Grade a language model, given a Python file that defines `ask(prompt) -> str`."""

import argparse
import re
import runpy
from collections.abc import Callable
from typing import Any

from jollycat_agents import Actor, MatchResult, evaluate
from jollycat_env import decode, describe

ACTIONS = {"keep": 0, "trade": 1, "draw": 2}
ANSWER = re.compile(r"answer: *(keep|trade|draw)\.?")


def final_answer(reply: str) -> str | None:
    """The move that the last line marks, in any letter case, in bold or not.

    Prose is never searched: "I would not trade" names a move too.
    """
    last_line = reply.strip().rpartition("\n")[2]
    marked = ANSWER.fullmatch(last_line.replace("**", "").strip().lower())
    return marked[1] if marked else None


def language_model(ask: Callable[[str], str], concurrency: int = 1) -> Actor:
    def act(observation: Any, action_mask: Any) -> int:
        exchange, forbidden = ("draw", "trade") if action_mask[2] else ("trade", "draw")
        reply = ask(
            f"{describe(decode(observation))}\n\nChoose your move. The last line of your reply "
            f'must be exactly "ANSWER: keep" or "ANSWER: {exchange}".'
        )
        # The forbidden action is played as keep, and the result counts it.
        return ACTIONS[final_answer(reply) or forbidden]

    return Actor(lambda seed: act, on_illegal="keep", concurrency=concurrency)


def main(argv: list[str] | None = None) -> MatchResult:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="a Python file that defines ask(prompt) -> str")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--concurrency", type=int, default=1, help="calls of ask at once")
    args = parser.parse_args(argv)

    actor = language_model(runpy.run_path(args.file)["ask"], args.concurrency)
    result = evaluate(actor, vs="odds", games=args.games)
    low, high = result.ci95
    print(f"Against odds: {result.win_rate:.1%} ({low:.1%} to {high:.1%})")
    print(f"Invalid replies, played as keep: {result.illegal_actions:,} of {result.decisions:,}")
    return result


if __name__ == "__main__":
    main()
