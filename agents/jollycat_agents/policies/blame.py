"""Where in a user's own code something went wrong, and what to change there."""

import difflib
import inspect
import os
import re
import socket
import traceback
from typing import Any

from jollycat_agents.policies import advice

IN_SANDBOX = "JOLLYCAT_SANDBOX"  # a variable that an entry's process has there
_LIBRARY = re.compile(r"[/\\]((site|dist)-packages|jollycat_env|jollycat_agents)[/\\]|^<frozen ")
_STANDARD = os.path.dirname(traceback.__file__) + os.sep


def describe_exception(error: BaseException) -> str:
    """An exception from a user's code, with the place where it arose."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_own(frame.filename)]
    place = _place(own[-1].filename, own[-1].lineno) if own else ""
    change = _advice_on(error, [frame.filename for frame in frames])
    text = " ".join(str(error)[:300].split())
    return f"{type(error).__name__}: {text}{place}{f': {change}' if change else ''}"


def place_of(function: Any) -> str:
    """Where a user's function or callable object is defined, as the end of a message."""
    for candidate in (function, getattr(function, "func", None), type(function).__call__):
        code = getattr(candidate, "__code__", None)
        if inspect.iscode(code) and _is_own(code.co_filename):
            return _place(code.co_filename, code.co_firstlineno)
    return ""


def _is_own(file: str) -> bool:
    is_cython = file.endswith((".pyx", ".pxd"))  # a library's, though its path is relative
    return not (_LIBRARY.search(file) or file.startswith(_STANDARD) or is_cython)


def _place(file: str, line: int | None) -> str:
    name = file.replace("\\", "/").rpartition("/")[2]
    return f" ({name}, line {line})"


def _was_refused(error: BaseException | None) -> bool:
    """Libraries wrap the system's error in their own, some of them several times."""
    for _ in range(8):
        if isinstance(error, PermissionError | socket.gaierror):
            return True
        error = error and (error.__cause__ or error.__context__)
    return False


def _advice_on(error: BaseException, files: list[str]) -> str | None:
    if IN_SANDBOX in os.environ and _was_refused(error):
        return advice.SANDBOX
    if isinstance(error, SystemExit) and f"{_STANDARD}argparse.py" in files:
        return advice.GUARD
    if isinstance(error, FileNotFoundError):
        return advice.MISSING_FILE
    if isinstance(error, ModuleNotFoundError):
        return advice.MISSING_MODULE
    if isinstance(error, TypeError) and "'View' object is not subscriptable" in str(error):
        return advice.NOT_AN_ARRAY
    if isinstance(error, AttributeError) and (kind := type(error.obj)) in advice.FIELDS:
        near = difflib.get_close_matches(str(error.name).lower(), advice.FIELDS[kind], 1)
        return ": ".join([advice.ITS_FIELDS[kind], *(advice.DID_YOU_MEAN[name] for name in near)])
    return None
