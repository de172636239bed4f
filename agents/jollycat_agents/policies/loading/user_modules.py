"""Telling a user's own modules from installed ones."""

import os
import re
import sys
import types
from collections.abc import Iterable
from importlib.machinery import EXTENSION_SUFFIXES

FILE_MODULE = "_jollycat_user_"  # and a number: the module that an agent's file is run as
_OURS = ("jollycat_env", "jollycat_agents", "__main__", "__mp_main__")
# Where the standard library really loads from. `sysconfig` may name a link to it instead.
_STANDARD = os.path.dirname(types.__file__) + os.sep
_PACKAGES = re.compile(r"[/\\](site|dist)-packages([/\\]|$)")


def is_installed(place: str) -> bool:
    """Whether this file or folder is part of Python or of an installed package."""
    return (place + os.sep).startswith(_STANDARD) or bool(_PACKAGES.search(place))


def package_of(module: str) -> str:
    return module.partition(".")[0]


def user_modules() -> dict[str, types.ModuleType]:
    """The loaded modules that come from neither Python, an installed package nor this project."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if (file := _file_of(module)).endswith(".py")
        and not (package_of(name) in _OURS or is_installed(file))
        and module.__name__ == name
    }


def user_packages(modules: Iterable[str]) -> set[str]:
    """The top-level names among these loaded modules that are a user's, namespace packages too.

    One with compiled parts is a library wherever it lies, since it cannot be imported twice.
    """
    users, libraries = set[str](), set(_OURS)
    for name in modules:
        module = sys.modules.get(name)
        if file := _file_of(module):
            is_library = is_installed(file) or file.endswith(tuple(EXTENSION_SUFFIXES))
            (libraries if is_library else users).add(package_of(name))
        elif type(module) is types.ModuleType and "." not in name:
            folders = list(vars(module).get("__path__", ()))
            if folders and not any(map(is_installed, folders)):
                users.add(name)
    return {name for name in users - libraries if not name.startswith(FILE_MODULE)}


def _file_of(module: object) -> str:
    file = vars(module).get("__file__") if type(module) is types.ModuleType else None
    return file if isinstance(file, str) else ""
