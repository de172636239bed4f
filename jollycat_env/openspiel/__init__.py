"""Importing this registers `jolly_cat` with OpenSpiel. See docs/openspiel.md."""

from importlib.util import find_spec

if find_spec("pyspiel") is None:
    raise ModuleNotFoundError(
        "the OpenSpiel game needs pyspiel, which comes with the `openspiel` extra: "
        'in a clone of jollycat, run pip install ".[openspiel]"',
        name="pyspiel",
    )

import pyspiel

from jollycat_env.openspiel.adapter import GAME_TYPE, JollyCatGame

__all__ = ["JollyCatGame"]

pyspiel.register_game(GAME_TYPE, JollyCatGame)
