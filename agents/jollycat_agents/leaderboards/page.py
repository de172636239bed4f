"""A board as one web page, which needs no other file and no network."""

import base64
import hashlib
import json
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from importlib import resources

import jinja2
from markupsafe import Markup

from jollycat_agents.leaderboards import reports
from jollycat_agents.leaderboards.results import Board, Rate
from jollycat_agents.printable import printable
from jollycat_env.rules import from_mapping
from jollycat_env.views.text import card_name

_SHADE_EDGES = (2, 5, 10)  # points from the fair share, at which the heat map's colour deepens


@dataclass(frozen=True)
class _Scale:
    """The range of win rates that all the bars of a column share."""

    low: float
    high: float

    @staticmethod
    def around(rates: Iterable[Rate | None], fair_share: float) -> "_Scale":
        ends = [fair_share, *(end for rate in rates if rate for end in rate.ci95)]
        margin = max((max(ends) - min(ends)) / 25, 0.002)
        return _Scale(max(min(ends) - margin, 0), min(max(ends) + margin, 1))

    def at(self, rate: float) -> str:
        return f"{(rate - self.low) / (self.high - self.low):.2%}"


def as_page(board: Board) -> str:
    """The text of `index.html`."""
    ranked = [entry for entry in board.entries if entry.status == "ok"]
    style, script = _asset("page.css"), _asset("page.js")
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_made_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        alikes=reports.look_alikes,
        card=partial(card_name, from_mapping(board.rules)),
        field_rate=reports.field_rate,
        json=json.dumps,
        percent="{:.2%}".format,
        points=reports.points,
        printable=printable,
        shade=lambda rate: _shade(rate, board.fair_share),
        span=reports.span,
        thousands="{:,}".format,
    )
    return environment.from_string(_asset("page.html.jinja")).render(
        board=board,
        ranked=ranked,
        failed=[entry for entry in board.entries if entry.status != "ok"],
        contenders=[entry for entry in ranked if entry.rank_ci95 and entry.rank_ci95[0] == 1],
        ranked_by=reports.RANKED_BY[board.rank_by],
        has_gains=any(entry.gain is not None for entry in ranked),
        scale=_Scale.around(map(reports.field_rate, ranked), board.fair_share),
        shade_edges=_SHADE_EDGES,
        style=Markup(style),
        style_hash=_digest(style),
        script=Markup(script),
        script_hash=_digest(script),
    )


def _made_printable(value: object) -> object:
    """Every value passes here before it is escaped, so no field can miss `printable`."""
    return value if isinstance(value, Markup) else printable(value)


def _shade(rate: Rate, fair_share: float) -> str:
    """A cell's class in the heat map. Only a difference that the games show gets a colour."""
    low, high = rate.ci95
    if low <= fair_share <= high:
        return "even"
    lead = 100 * (rate.win_rate - fair_share)
    return f"{'up' if lead > 0 else 'down'}{bisect(_SHADE_EDGES, abs(lead))}"


def _asset(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")


def _digest(text: str) -> Markup:
    """How a content security policy names the one inline style or script that it allows."""
    return Markup(f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}")
