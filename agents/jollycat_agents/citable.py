"""What a result records of its origin, so that it can be cited and repeated."""

from dataclasses import asdict, dataclass, field
from typing import Any

from jollycat_agents import extras
from jollycat_env.rules import Rules


@dataclass(frozen=True, kw_only=True)
class Citable:
    """Both fields are `None` in a result that release 0.1.0 pickled.

    Attributes:
        rules: The fields of the `Rules` that were played.
        versions: Of jollycat, its environment, its pools (`population`) and its libraries.
    """

    rules: dict[str, Any] | None = field(default=None, compare=False, repr=False)
    versions: dict[str, str] | None = field(default=None, compare=False, repr=False)


def origin(rules: Rules, *packages: str) -> dict[str, Any]:
    """The fields of `Citable`, for a result that is made now."""
    return {"rules": asdict(rules), "versions": extras.versions(*packages)}
