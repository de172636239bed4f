"""Telling a user's own modules from installed ones."""

import os
import sys
import types

FILE_MODULE = "_jollycat_user_"  # and a number: the module that an agent's file is run as
_OURS = ("jollycat_env", "jollycat_agents", "__main__")


def user_modules() -> dict[str, types.ModuleType]:
    """The loaded modules that come from neither Python, an installed package nor this project."""
    # Where the standard library really loads from. `sysconfig` may name a link to it instead.
    standard = os.path.dirname(types.__file__) + os.sep
    found = {}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is types.ModuleType else None
        if isinstance(file, str) and file.endswith(".py") and name.partition(".")[0] not in _OURS:
            installed = file.startswith(standard) or "-packages" in file
            if not installed and module.__name__ == name:
                found[name] = module
    return found
