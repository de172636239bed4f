"""Policy files of version 1, as the version 2 that is written now."""

from collections.abc import Iterable
from typing import Any

from jollycat_env.errors import UsageError


def upgraded(header: dict[str, Any], tensor_names: Iterable[str]) -> dict[str, Any]:
    """The header of version 2 that describes the same play. The tensors need no change."""
    if header["version"] > 1:
        return header
    if any(name.startswith("input.") for name in tensor_names):
        raise UsageError("it is damaged: no file of version 1 has a scaling")
    # A network of version 1 samples from the legal logits of the observation without history.
    return header | {"version": 2, "on_illegal": "mask", "greedy": False, "history": False}
