"""A board as one web page, which needs no other file and no network."""

import base64
import datetime
import gzip
import hashlib
import json
from functools import cache, partial
from importlib import resources

import jinja2
from markupsafe import Markup

from jollycat_agents.leaderboards.report import columns, descriptions, pictures, tables
from jollycat_agents.leaderboards.report.command import command_lines
from jollycat_agents.leaderboards.report.public import public_board, public_fields
from jollycat_agents.leaderboards.report.short_labels import shorten
from jollycat_agents.leaderboards.results import Board
from jollycat_agents.printable import printable
from jollycat_env.rules import from_mapping
from jollycat_env.views.text import card_name

_ROOM_IN_ROW, _ROOM_IN_PICTURE = 56, 16  # for a label, in characters


def as_page(board: Board, date: datetime.date) -> str:
    """The text of `index.html`."""
    board = public_board(board)
    rules = from_mapping(board.rules)
    ranked = [entry for entry in board.entries if entry.status == "ok"]
    names = [entry.name for entry in board.entries]
    shown = list(map(printable, names))
    deciding, *others = scores = columns.scores(board)
    duels = [rate for entry in ranked for rate in (entry.head_to_head or {}).values()]
    style = _asset("page.css") + _asset("pictures.css") + pictures.FILL_STYLE
    script = _asset("page.js") + _asset("pictures.js")
    return _template().render(
        board=board,
        date=date,
        rules=rules,
        game=descriptions.game_name(rules),
        cards=[card_name(rules, rank) for rank in range(len(rules.copies))],
        ranked=ranked,
        failed=[entry for entry in board.entries if entry.status != "ok"],
        contenders=[entry for entry in ranked if entry.rank_ci95 and entry.rank_ci95[0] == 1],
        number={name: index for index, name in enumerate(names)},
        in_row=dict(zip(names, shorten(shown, _ROOM_IN_ROW), strict=True)),
        in_picture=dict(zip(names, shorten(shown, _ROOM_IN_PICTURE), strict=True)),
        deciding=deciding,
        scores={column.key: column for column in scores},
        others=[columns.leads(board), *others],
        members=columns.members(board),
        sizes=columns.score_by_size(board) if len(board.players) > 1 else [],
        mixed_tables=columns.behind_the_field(board),
        axis=pictures.Axis.of(deciding, board.fair_share),
        has_map=bool(board.head_to_head and duels),
        map_places=columns.places_for(rate.ci95 for rate in duels),
        shade=partial(pictures.shade, board.fair_share),
        look_alikes=partial(descriptions.look_alikes, board),
        command=command_lines(board),
        downloads={
            "csv": _packed(tables.as_csv(board)),
            "json": _packed(json.dumps(public_fields(board), separators=(",", ":"))),
        },
        style=Markup(style),
        style_hash=_digest(style),
        script=Markup(script),
        script_hash=_digest(script),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_made_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(pictures=pictures, words=descriptions, MARK=columns.MARK)
    environment.filters.update(
        described=descriptions.describe_agent,
        json=json.dumps,
        percent="{:.2%}".format,
        thousands="{:,}".format,
    )
    return environment.get_template("page.html.jinja")


def _made_printable(value: object) -> object:
    """Every value passes here before it is escaped, so no field can miss `printable`."""
    return value if isinstance(value, Markup) else printable(value)


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _packed(text: str) -> Markup:
    """Uncompressed, the figures of a hundred entries would be larger than the rest of the page."""
    return Markup(base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode())


def _digest(text: str) -> Markup:
    """How a content security policy names the one inline style or script that it allows."""
    return Markup(f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}")
