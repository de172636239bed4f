"""Find the agent among the files of one hand-in, without running any of them."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from jollycat_agents.leaderboards.intake.file_trees import Listing
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.loading.specs import FOLDER_AGENT, RUN_POLICY
from jollycat_agents.policies.loading.user_code import MAX_SOURCE_BYTES
from jollycat_env.errors import UsageError

NOTES = (".md", ".txt", ".rst", ".toml")
EMPTY = "it is empty"
NO_AGENT = (
    f"it holds neither {FOLDER_AGENT} nor another agent, "
    "which must end in .py and define policy, or be a .safetensors or Stable-Baselines3 .zip file"
)
SEVERAL = f"it holds several agents: keep one, or call it {FOLDER_AGENT} and put it at the top"
COPY_NUMBER = re.compile(r"-\d{1,2}(?=\.\w+$)")  # Canvas adds one to a file that is sent again
_SCRIPT = re.compile(r"(train|training|tests?|conftest|eval|evaluate|setup)([_.\d-]|$)", re.I)
_MOST_PARSED, _MOST_LISTED = 2**20, 8


def agents_in(listing: Listing) -> list[str]:
    """The files that are agents, apart from those that serve or exercise another."""
    visible = [path for path in sorted(listing.files) if not _is_hidden(path)]
    code = {path: source(listing, path) for path in visible if _is_code(path)}
    weights = [path for path in visible if path in listing.models or _is_weights(path)]
    defining = [path for path, text in code.items() if _is_agent(path, text, weights)]
    defining = [path for path in defining if not _is_script(path)] or ([] if weights else defining)
    served = {
        path
        for path in (*defining, *weights)
        if not (_has_usual_name(path) and _is_code(path))
        and path != RUN_POLICY
        and any(user != path and mentions(code[user], path) for user in defining)
    }
    found = [path for path in (*defining, *weights) if path not in served]
    return found or [*defining, *weights]


def choose(agents: list[str]) -> list[str]:
    """One with the usual name, if all the others lie in its folder. Otherwise all of them."""
    for path in filter(_has_usual_name, agents):
        if all(other.startswith(folder_of(path)) for other in agents):
            return [path]
    return agents


def likeliest(listing: Listing) -> str:
    """Where no file is an agent, the one that was meant to be: loading it gives the reason."""
    visible = [path for path in sorted(listing.files) if not _is_hidden(path)]
    code = [path for path in visible if _is_code(path)]
    for meant in (list(filter(_has_usual_name, code)), code):
        if len(meant) == 1:
            return meant[0]
    if not visible:
        raise UsageError(EMPTY)
    if visible == list(listing.unopened)[:1]:
        raise UsageError(f"{visible[0]} cannot be opened: {listing.unopened[visible[0]]}")
    found = [
        f"{path} ({listing.unopened[path]})" if path in listing.unopened else path
        for path in sorted(visible, key=lambda path: path not in listing.unopened)
    ]
    raise UsageError(f"{NO_AGENT}. Found: {in_short(found)}")


def in_short(paths: list[str]) -> str:
    more = len(paths) - _MOST_LISTED
    return ", ".join(paths[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def source(listing: Listing, path: str) -> str:
    if not _is_code(path) or listing.files[path].size > MAX_SOURCE_BYTES:
        return ""
    return as_text(listing.files[path].read())


def as_text(content: bytes) -> str:
    """Enough of a file's text to search it. Without their zeros, UTF-16's letters read too."""
    text = content.replace(b"\0", b"").decode("utf-8-sig", "ignore")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def mentions(code: str, path: str) -> bool:
    """Whether the code seems to import or open that file."""
    file = PurePosixPath(path)
    stems = {file.stem, PurePosixPath(COPY_NUMBER.sub("", file.name)).stem}
    stem = "|".join(map(re.escape, stems))
    if _is_code(path):
        return bool(re.search(rf"(?m)^[ \t]*(import|from)\b[^#\n]*\b({stem})\b", code))
    suffix = re.escape(file.suffix)
    return bool(re.search(rf"""["'/\\](({stem})({suffix})?|\*{suffix})["']""", code))


def may_have_policy(code: str) -> bool:
    return bool(re.search(r"policy|import +\*", code))


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _is_code(path: str) -> bool:
    return path.lower().endswith(".py")


def _is_weights(path: str) -> bool:
    name = PurePosixPath(path).name.lower()
    return name.endswith(files.SUFFIX) and name != f"resume{files.SUFFIX}"


def _is_hidden(path: str) -> bool:
    return any(name.startswith(".") for name in path.split("/"))


def _is_script(path: str) -> bool:
    return not _has_usual_name(path) and any(map(_SCRIPT.match, path.split("/")[-2:]))


def _has_usual_name(path: str) -> bool:
    return PurePosixPath(path).name.lower() in (FOLDER_AGENT, RUN_POLICY)


def _is_agent(path: str, code: str, weights: list[str]) -> bool:
    """An `agent.py` has the benefit of the doubt, lest something else be ranked in its place."""
    if _has_usual_name(path):
        return may_have_policy(code) or any(mentions(code, other) for other in weights)
    return _defines_policy(code)


def _defines_policy(code: str) -> bool:
    """To import one does not count, since tests and demos do so too."""
    tree = None
    if len(code) <= _MOST_PARSED:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # it is still the agent, and loading it will name the line
    if tree is None:
        return bool(re.search(r"(?m)^((def|class) +policy\b|policy *[:=])", code))
    for node in _on_import(tree.body):
        match node:
            case ast.FunctionDef(name="policy") | ast.ClassDef(name="policy"):
                return True
            case ast.Name(id="policy", ctx=ast.Store()):
                return True
    return False


def _on_import(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes that run in the module's own scope when it is imported."""
    waiting = list(body)
    while waiting:
        match node := waiting.pop():
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
                waiting += node.orelse
            case ast.FunctionDef() | ast.ClassDef() | ast.Lambda() | ast.comprehension():
                yield node
            case _:
                yield node
                waiting += ast.iter_child_nodes(node)
