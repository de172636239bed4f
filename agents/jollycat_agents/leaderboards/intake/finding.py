"""Which file of a hand-in is its agent. None is run, and none is searched for others' names."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping

from jollycat_agents.policies.loading import files
from jollycat_agents.policies.loading.specs import FOLDER_AGENT, RUN_POLICY

NOTEBOOK = ".ipynb"
EMPTY = "it is empty"
NO_AGENT = (
    f"it holds neither {FOLDER_AGENT} nor another agent, "
    "which must end in .py and define policy, or be a .safetensors or Stable-Baselines3 .zip file"
)
SEVERAL = f"it holds several agents: keep one, or call it {FOLDER_AGENT} and put it at the top"
UNDATED = "the dates of its attempts cannot be read: delete all but the latest"
_TORCH = (
    "a torch file does not say how it plays. Beside it, put an agent.py that builds your network "
    "as net, and ends with: import torch; from jollycat_agents import torch_policy; "
    "net.load_state_dict(torch.load({file!r}, map_location='cpu')); "
    "policy = torch_policy(net, outputs='logits', on_illegal='mask') "
    "# for TorchScript, net = torch.jit.load({file!r}); for Q-values, outputs='values'"
)
# What would make each of these an agent. A reason is one line, and so is the code.
ADVICE = {
    ".pt": _TORCH,
    ".pth": _TORCH,
    ".pth.tar": _TORCH,
    ".onnx": (
        "an ONNX file does not say how it plays. Beside it, put an agent.py with: "
        "import onnxruntime, scipy.special, types; "
        "net = onnxruntime.InferenceSession({file!r}); "
        "policy = types.SimpleNamespace(on_illegal='mask', probabilities=lambda rows, masks: "
        "scipy.special.softmax(net.run(None, {{net.get_inputs()[0].name: rows}})[0], axis=1)) "
        "# if it maps a batch of any size to logits"
    ),
    NOTEBOOK: (
        "a notebook is not run. Put policy and all that it needs in one cell, start that cell with "
        "the line %%writefile agent.py, run it, and hand in the agent.py that it writes"
    ),
}
_OF_A_RUN = re.compile(rf"(.*/)?(checkpoints/[^/]+|resume{re.escape(files.SUFFIX)})", re.S)
_MOST_PARSED, _MOST_LISTED = 2**20, 8


def choose(names: Mapping[str, str]) -> list[str]:
    """The agent among the candidates, or all that could be it. `names` has each one's sent name."""
    if usual := [path for path in names if names[path] == FOLDER_AGENT]:
        return _topmost(usual)
    code = [path for path in names if is_code(names[path])]
    beside_code = tuple(map(folder_of, code))
    weights = [p for p in names if p not in code and not p.startswith(beside_code)]
    if runs := [path for path in weights if names[path] == RUN_POLICY]:
        runs = _topmost(runs)
        return runs if all(path.startswith(folder_of(runs[0])) for path in code) else runs + code
    return code + weights


def without_checkpoints(paths: list[str]) -> list[str]:
    """Those of a run, which lie beside its policy."""
    known = set(paths)
    return [
        path
        for path in paths
        if not ((run := _OF_A_RUN.fullmatch(path)) and (run[1] or "") + RUN_POLICY in known)
    ]


def without_agent(paths: list[str]) -> str:
    """The reason for a hand-in with these files."""
    if not paths:
        return EMPTY
    for suffix, advice in ADVICE.items():
        for path in paths:
            if path.lower().endswith(suffix):
                return f"{advice.format(file=path.rpartition('/')[2])}. Found: {in_short(paths)}"
    return f"{NO_AGENT}. Found: {in_short(paths)}"


def in_short(paths: list[str]) -> str:
    more = len(paths) - _MOST_LISTED
    return ", ".join(paths[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def is_code(name: str) -> bool:
    return name.lower().endswith(".py")


def is_weights(name: str) -> bool:
    return name.lower().endswith(files.SUFFIX)


def needs_code(name: str) -> bool:
    return name.lower().endswith(tuple(ADVICE))


def is_work(name: str) -> bool:
    """Whether it is of a kind that people hand in as their agent."""
    return is_code(name) or is_weights(name) or needs_code(name)


def defines_policy(source: bytes) -> bool:
    """To import one under that name does not count, since tests and demos do so too."""
    tree = None
    if len(source) <= _MOST_PARSED:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # it may still be the agent, and loading it will name the line
    if tree is None:  # without its zeros, UTF-16 reads too
        start = rb"(?m)^[\x80-\xff]{0,3}((def|class) +policy\b|policy *[:=])"
        return bool(re.search(start, source.replace(b"\0", b"")))
    for node in _on_import(tree.body):
        match node:
            case ast.FunctionDef(name="policy") | ast.ClassDef(name="policy"):
                return True
            case ast.Name(id="policy", ctx=ast.Store()) | ast.alias(asname="policy"):
                return True
    return False


def _on_import(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes that run in the module's own scope when it is imported, and could bind a policy."""
    waiting = list(body)
    while waiting:
        match node := waiting.pop():
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
                waiting += node.orelse
            case ast.Assign(value=ast.Constant(value=str())):
                pass  # such as policy = "MlpPolicy"
            case ast.FunctionDef() | ast.ClassDef() | ast.Lambda() | ast.comprehension():
                yield node
            case _:
                yield node
                waiting += ast.iter_child_nodes(node)


def _topmost(paths: list[str]) -> list[str]:
    """Those in the folder that holds all the others, or else all."""
    top = min(map(folder_of, paths), key=len)
    if all(path.startswith(top) for path in paths):
        return [path for path in paths if folder_of(path) == top]
    return paths
