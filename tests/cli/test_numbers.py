from typing import get_args

import pytest
from cyclopts import CoercionError

from jollycat_agents.cli.main import _COMMANDS, app


def parsed(line):
    return app.parse_args(line.split(), exit_on_error=False)[1].arguments


def value_of(flag, line):
    """Whether the command takes it as a parameter of its own, or in a group of flags."""
    values = parsed(line)
    groups = [getattr(group, flag) for group in values.values() if hasattr(group, flag)]
    return values[flag] if flag in values else groups[0]


@pytest.mark.parametrize(
    ("typed", "number"),
    {
        "100k": 100_000,
        "8M": 8_000_000,
        "2.5m": 2_500_000,
        "1,000,000": 1_000_000,
        "1_000": 1000,
        "1e6": 1_000_000,
        "1.001e3": 1001,
        "40.0": 40,
        "18446744073709551615": 2**64 - 1,
        "18446744073709551615.0": 2**64 - 1,
    }.items(),
)
def test_numbers_are_read_as_people_type_them(typed, number):
    assert value_of("games", f"evaluate keep --games {typed}") == number
    assert value_of("games", f"evaluate keep --games={typed}") == number


@pytest.mark.parametrize(
    "typed",
    [
        "100.000",
        "1000.000",
        "1.000.000",
        "1.500k",
        "10.5",
        "1,5",
        "10,00",
        "1,500k",
        "1e-1",
        "1.2345k",
    ],
)
def test_a_fraction_or_an_ambiguous_number_is_refused(jollycat, typed):
    line = jollycat("evaluate", "keep", "--games", typed).mistake
    assert "--games" in line
    assert typed in line


@pytest.mark.parametrize("command", [command.__name__ for command in _COMMANDS])
def test_no_flag_of_any_command_rounds(command):
    arguments = app[command].assemble_argument_collection()
    flags = [a.name for a in arguments if int in (a.hint, *get_args(a.hint))]
    assert flags or command == "compile"
    needed = " ".join(f"{a.name} x" for a in arguments if a.required and a.parse and a.names)
    for flag in flags:
        with pytest.raises(CoercionError, match=flag):
            parsed(f"{command} {flag} 4.6 {needed}")


def test_each_value_of_a_list_is_read_and_other_words_are_left_alone():
    assert parsed("train --out 1.5k --hidden 1k 2,048")["settings"].hidden == (1000, 2048)
    assert parsed("evaluate --games 1k 2.5.py")["settings"].agent == "2.5.py"
    with pytest.raises(CoercionError, match="--hidden"):
        parsed("train --out x --hidden 64 32.5")


def test_megabytes_take_no_unit(jollycat):
    assert "in megabytes" in jollycat("check", "keep", "--memory-limit", "8M").mistake


def test_a_list_in_brackets_is_not_rounded_either():
    assert parsed("train --out x --hidden [64,128]")["settings"].hidden == (64, 128)
    with pytest.raises(CoercionError, match="--hidden"):
        parsed("train --out x --hidden [64.5,32]")
