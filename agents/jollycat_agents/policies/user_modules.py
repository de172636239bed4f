"""Telling a user's own modules from installed ones."""

import sys
import sysconfig
from types import ModuleType

_OURS = ("jollycat_env", "jollycat_agents", "__main__")


def user_modules() -> dict[str, ModuleType]:
    """The loaded modules that come from neither Python, an installed package nor this project."""
    standard = sysconfig.get_path("stdlib")
    found = {}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if isinstance(file, str) and file.endswith(".py") and name.partition(".")[0] not in _OURS:
            installed = file.startswith(standard) or "-packages" in file
            if not installed and module.__name__ == name:
                found[name] = module
    return found
