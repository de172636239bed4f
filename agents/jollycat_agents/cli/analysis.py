"""`jollycat exploit`, `solve` and `explain`."""

from collections.abc import Sequence
from typing import Literal

import jollycat_agents
from jollycat_agents.cli import flags, output


def exploit(
    agent: str | None = None,
    /,
    *,
    seats: flags.Seats = None,
    method: Literal["exact", "learned"] | None = None,
    out: str | None = None,
    overwrite: flags.Overwrite = False,
    steps: int = 6_000_000,
    games: int = 1_000_000,
    table: flags.Table = flags.DEFAULT_TABLE,
    max_rounds: flags.MaxRounds = 1000,
    seed: flags.Seed = 0,
    json: flags.Json = False,
) -> None:
    """Measure how much a best response gains against copies of an agent, or beside --seats.

    Args:
        agent: A spec, such as careful:4, a run's folder or a file.
        method: By default exact, unless the game is too large.
        out: Save the response to this .safetensors file.
        steps: How long a learned response trains.
        games: The fresh games on which it is measured.
    """
    with output.results_only():
        result = jollycat_agents.exploit(
            agent,
            seats=seats,
            method=method,
            out=out,
            overwrite=overwrite,
            progress=True,
            steps=steps,
            games=games,
            max_rounds=max_rounds,
            seed=seed,
            **vars(table),
        )
    if json:
        return output.print_json(result, without="_policy")
    kind = "An exact best response" if result.exact else "A learned response"
    others = ", ".join(seats) if seats else f"{result.players - 1} x {agent}"
    output.say(f"{kind} wins {result.win_rate:.3%} against {others}.")
    label = f"Gain over {agent or 'the fair share'}" if seats else "Gain"
    if result.exact:
        output.say(f"{label}: {output.points(result.gain)} (method: exact).")
    else:
        low, high = (100 * end for end in result.ci95)
        output.say(
            f"{label}: {output.points(result.gain)}, 95% interval {low:.3f} to {high:.3f}, over "
            f"{result.games:,} fresh games (method: learned, so this is a lower bound)."
        )


def solve(
    *,
    out: str | None = None,
    overwrite: flags.Overwrite = False,
    target: float | None = None,
    iterations: int = 2000,
    table: flags.Table = flags.DEFAULT_TABLE,
    json: flags.Json = False,
) -> None:
    """Find an equilibrium, and certify it with an exact best response.

    Args:
        out: Save the policy to this .safetensors file. A killed search then resumes.
        target: The gain at which to stop: by default 1e-6, or 1e-10 for a tiny game.
        iterations: Stop after this many, whatever the gain.
    """
    result = jollycat_agents.solve(
        out=out,
        overwrite=overwrite,
        target=target,
        iterations=iterations,
        progress=True,
        **vars(table),
    )
    if json:
        return output.print_json(result, without="policy")
    verdict = "" if result.converged else ", which misses the target"
    output.say(f"Certified gain after {result.iterations} iterations: {result.gain:.1e}{verdict}.")
    values = ", ".join(f"{value:.4%}" for value in result.seat_values)
    output.say(f"Seats win, from the first dealer's right: {values}.")
    output.say(f"Saved to {out}." if out else "Pass --out FILE.safetensors to save the policy.")


def explain(
    agent: str,
    /,
    *,
    top: int = 8,
    out: str | None = None,
    overwrite: flags.Overwrite = False,
    table: flags.Table = flags.DEFAULT_TABLE,
    json: flags.Json = False,
) -> None:
    """Show an agent's costliest mistakes, and its strategy beside the best response.

    Args:
        agent: A spec, such as careful:4, a run's folder or a file.
        top: How many mistakes to list.
        out: Also draw the chart into this .png file.
    """
    with output.results_only():
        result = jollycat_agents.explain(
            agent, top=top, out=out, overwrite=overwrite, **vars(table)
        )
    if json:
        return output.print_json(result)
    output.say(f"A best response gains {output.points(result.gain)} against {agent}.")
    print()
    for number, mistake in enumerate(result.mistakes, 1):
        output.say(f"{number}. {mistake.description} Costs {output.points(mistake.cost)}.")
    output.say(f"All other mistakes together cost {output.points(result.other_cost)}.")
    mine, best = result.chart, result.response_chart
    _print_chart("with its own card", mine.untouched, best.untouched)
    _print_chart("when just traded with", mine.traded_with, best.traded_with)


def _print_chart(
    when: str, mine: Sequence[Sequence[float | None]], best: Sequence[Sequence[float | None]]
) -> None:
    def line(rates: Sequence[float | None]) -> str:
        return "".join("   ." if rate is None else f"{100 * rate:4.0f}" for rate in rates)

    cards = "".join(f"{card:4}" for card in range(len(mine[0])))
    print(f"\nHow often it exchanges (%) {when}, while everyone is in:")
    print(f"{'':6}{'the agent':^{len(cards)}}  |{'the best response':^{len(cards)}}".rstrip())
    print(f"{'card':6}{cards}  |{cards}")
    for position, (left, right) in enumerate(zip(mine, best, strict=True), 1):
        print(f"{'dealer' if position == len(mine) else position:<6}{line(left)}  |{line(right)}")
