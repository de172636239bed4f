"""`jollycat train`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.training.settings import Settings

if TYPE_CHECKING:
    from jollycat_agents.training.metrics import Metrics


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class _Typed(Settings):
    """The settings, and which were typed: a resumed run takes the others from its folder."""

    def __new__(cls, **typed: Any) -> "_Typed":
        settings = super().__new__(cls)
        vars(settings)["typed"] = typed
        return settings


_NOTHING_TYPED = _Typed()
_GAIN = (
    "The gain (exploitability) is how much more than a fair share of the games the best reply\n"
    "would win against copies of this policy. Lower is better, and 0 is perfect play."
)


def train(
    *,
    out: str,
    resume: flags.Switch = False,
    overwrite: flags.Overwrite = False,
    pool: flags.Pool = None,
    settings: _Typed = _NOTHING_TYPED,
    json: flags.Json = False,
) -> None:
    """Train a policy by self-play, or against fixed opponents.

    Args:
        out: The run's folder.
        resume: Go on with the run in that folder, under its own settings.
    """
    typed = vars(settings)["typed"]
    if pool is not None:
        typed = typed | {"vs": flags.vs_or_pool(typed.get("vs"), pool)}
    with output.results_only():
        result = jollycat_agents.train(
            out, resume=resume, overwrite=overwrite, progress=True, **typed
        )
    if json:
        output.print_json(result)
        return
    output.say(f"{result.policy}: {result.steps:,} steps, learned in {result.seconds:.0f} s.")
    if len(result.by_size) > 1:
        rows = [(row.players, _win_rate(row), _gain(row)) for row in result.by_size]
        columns = 2 if result.gain is None else 3
        headings = "Players", "Win rate", "Gain"
        output.say(f"Against {result.opponent}:")
        output.print_table(headings[:columns], (row[:columns] for row in rows))
    else:
        (row,) = result.by_size
        output.say(f"Against {result.opponent} at {row.players} players it wins {_win_rate(row)}.")
        output.say(f"An equal player would win {1 / row.players:.1%}.")
        if row.gain is not None:
            output.say(f"Gain: {_gain(row)}.")
    if result.gain is not None:
        print(_GAIN)


def _win_rate(row: "Metrics") -> str:
    places = output.places_for(row.ci95)
    interval = "" if row.method == "exact" else f"{output.span(row.ci95, places)}, "
    return f"{row.win_rate:.{places}%} ({interval}{row.method})"


def _gain(row: "Metrics") -> str:
    if row.gain is None or row.gain_ci95 is None:
        return ""
    if row.gain_method == "exact":
        return f"{output.points(row.gain)} (exact)"
    if row.gain_too_low:
        return f"at least {100 * row.gain_ci95[0]:.2f} points (sampled)"
    places = output.places_for(row.gain_ci95)
    gain, low, high = (f"{100 * each:.{places}f}" for each in (row.gain, *row.gain_ci95))
    return f"{gain} points ({low} to {high}, sampled)"
