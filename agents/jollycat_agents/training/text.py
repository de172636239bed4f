"""What `train` says of a run."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jollycat_agents.display import Part, Table
from jollycat_agents.percentages import places_for, points, span
from jollycat_agents.training.metrics import Metrics

if TYPE_CHECKING:
    from jollycat_agents.training.run import Training

_GAIN = (
    "The gain (exploitability) is how much more than a fair share of the games the best reply "
    "would win against copies of this policy. Lower is better, and 0 is perfect play."
)


def of_training(result: "Training") -> Iterator[Part]:
    yield f"{result.policy}: {result.steps:,} steps, learned in {result.seconds:.0f} s."
    if len(result.by_size) == 1:
        (row,) = result.by_size
        yield f"Against {result.opponent} at {row.players} players it wins {_win_rate(row)}."
        yield f"An equal player would win {1 / row.players:.1%}."
        if row.gain is not None:
            yield f"Gain: {_gain(row)}."
    else:
        rows = [(row.players, _win_rate(row), _gain(row)) for row in result.by_size]
        columns = 2 if result.gain is None else 3
        yield f"Against {result.opponent}:"
        yield Table(("Players", "Win rate", "Gain")[:columns], [row[:columns] for row in rows])
    if result.gain is not None:
        yield _GAIN


def _win_rate(row: Metrics) -> str:
    places = places_for(row.ci95)
    interval = "" if row.method == "exact" else f"{span(row.ci95, places)}, "
    return f"{row.win_rate:.{places}%} ({interval}{row.method})"


def _gain(row: Metrics) -> str:
    if row.gain is None or row.gain_ci95 is None:
        return ""
    if row.gain_method == "exact":
        return f"{points(row.gain)} (exact)"
    if row.gain_too_low:
        return f"at least {100 * row.gain_ci95[0]:.2f} points (sampled)"
    places = places_for(row.gain_ci95)
    gain, low, high = (f"{100 * each:.{places}f}" for each in (row.gain, *row.gain_ci95))
    return f"{gain} points ({low} to {high}, sampled)"
