"""The way from a pickle that is being loaded to `jollycat_agents.migrations.pickles`.

The migrations are named in text, so that this package loads none of them until a pickle does.
"""

from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from typing import Any

_MIGRATIONS = "jollycat_agents.migrations.pickles"


def upgraded(upgrade: str, state: dict[str, Any]) -> dict[str, Any]:
    """A pickled state as this release has it. `upgrade` is the migration's `module:function`."""
    today: dict[str, Any] = resolve_name(f"{_MIGRATIONS}.{upgrade}")(dict(state))
    return today


class OldEnvModules:
    """A finder for `sys.meta_path`, which asks the migrations for this package's lost modules."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(f"{__package__}."):
            return None
        finder = resolve_name(f"{_MIGRATIONS}.names:OldModules")()
        spec: ModuleSpec | None = finder.find_spec(name, path)
        return spec
