"""Pickled environments, policies and models of earlier releases.

A pickle names each object's class and lists its attributes, so two things can outdate it:

- A module or a class was renamed. Add a row to the table in `names.py`.
- A class's attributes changed. Write a function in this package that takes any earlier state to
  today's, and call it from the class's `__setstate__` through `jollycat_env.pickles.upgraded`.
  Copies and new pickles pass through it too, so it must leave today's state as it is.
"""

from typing import Any

State = dict[str, Any]
