import contextlib
import random
from pathlib import Path

import numpy as np
import pytest

from jollycat_env import Rules, UsageError, View, decode, layout
from jollycat_env.views.decoding import each_view
from tests.env.playing import AecTable, play


def rows():
    return [np.frombuffer(step[1], np.float32) for step in play(AecTable(6))]


def test_rounding_noise_does_not_change_a_view():
    for row in rows()[::5]:
        assert decode(np.abs(row - 1e-6)) == decode(row.tolist()) == decode(row)


@pytest.mark.parametrize("value", [None, "card", {}, [1, [2]], np.zeros(80), np.ones((2, 80))])
def test_what_is_no_observation_is_refused(value):
    with pytest.raises(ValueError, match="observation"):
        decode(value)


def test_an_observation_of_other_rules_is_refused():
    with pytest.raises(ValueError, match="84 numbers"):
        decode(rows()[0], "cuckoo")


@pytest.mark.filterwarnings("error")
def test_a_damaged_observation_gives_a_view_or_a_message():
    rng, real = random.Random(0), rows()
    for _ in range(1500):
        row = rng.choice(real).tolist()
        for _ in range(rng.randint(1, 3)):
            row[rng.randrange(80)] = rng.choice([0, 1, 0.2, 1e-6, -1, np.nan, 1e300, None, "x", 1j])
        with contextlib.suppress(UsageError):
            assert isinstance(decode(row), View)


def test_many_rows_decode_as_each_does_alone():
    many = rows() * 4
    assert len(many) > 256
    assert list(each_view(np.array(many), Rules())) == [decode(row) for row in many]


@pytest.mark.parametrize(
    ("heading", "fields"),
    [
        ("| Field | Indices | Size | Meaning |", layout.FIELDS),
        ("| History field | Indices | Size | Meaning for each seat |", layout.HISTORY_FIELDS),
    ],
)
def test_the_manual_lists_every_field_as_the_layout_has_it(heading, fields):
    lines = (Path(__file__).parents[2] / "docs" / "environment.md").read_text("utf-8").splitlines()
    where = layout.slices(Rules())
    table = [
        f"| `{name}` | `{where[name].start}:{where[name].stop}` | {size or 'ranks'} | {meaning} |"
        for name, size, meaning in fields
    ]
    start = lines.index(heading) + 2
    assert lines[start : start + len(table) + 1] == [*table, ""]
