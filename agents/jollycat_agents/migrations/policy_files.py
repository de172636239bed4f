"""Policy files of version 1, as the version 2 that is written now, and names in old pickles."""

from collections.abc import Iterable
from pkgutil import resolve_name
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


def old_user_code(name: str) -> Any:
    """What old pickles ask of `policies.loading.user_code`, which no longer has it."""
    if name not in ("_reload", "Unmasked", "UnmaskedRecurrent"):
        raise AttributeError(name)
    return resolve_name(f"jollycat_agents.migrations.pickles.policies:{name}")
