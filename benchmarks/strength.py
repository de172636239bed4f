"""The shipped network against every heuristic at every table size, on a seed of its own."""

from benchmarks import machine

SEED = 271_828
GAMES, GAMES_AGAINST_ODDS = 100_000, 600_000
RANKED = [f"{word}:{rank}" for word in ("threshold", "careful") for rank in range(12)]


def main() -> None:
    machine.pin(2)
    from jollycat_agents import evaluate
    from jollycat_agents.evaluation.sampled import MatchResult

    def cell(result: MatchResult) -> str:
        low, high = result.ci95
        missed = "" if low > result.fair_share else " MISSED"
        return f"{result.win_rate:.2%} ({100 * low:.2f} to {100 * high:.2f}){missed}"

    print(
        "| Players | Fair share | Hardest `threshold` or `careful` | Against it | Against `odds` |"
    )
    for players in range(4, 11):
        ranked = evaluate("ppo", vs=RANKED, games=GAMES, players=players, seed=SEED).results
        hardest = min(ranked, key=lambda result: result.win_rate)
        odds = evaluate("ppo", vs="odds", games=GAMES_AGAINST_ODDS, players=players, seed=SEED)
        cells = [players, f"{1 / players:.2%}", f"`{hardest.opponent}`", cell(hardest)]
        print("", *cells, cell(odds.results[0]), "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
