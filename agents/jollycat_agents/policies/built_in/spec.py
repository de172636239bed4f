"""Names of built-in agents that we chose ourselves, and that no user typed."""


class BuiltIn(str):
    """A spec, such as `BuiltIn("odds")`, that is ours whatever lies in the working directory.

    It prints and compares as its plain name, and stays a `BuiltIn` when it is copied or pickled.
    Text made from it, by `str` or JSON, is an ordinary spec again.
    """

    __slots__ = ()
