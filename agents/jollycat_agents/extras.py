"""Optional packages: a clear message where one is missing, and the versions of those present."""

import platform
from importlib import metadata
from importlib.util import find_spec

_MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"),
    "render": ("pygame",),
    "cluster": ("distributed",),
}


def require(extra: str, purpose: str) -> None:
    for module in _MODULES[extra]:
        if find_spec(module) is None:
            raise ModuleNotFoundError(
                f"{purpose} needs {module}, which comes with the `{extra}` extra: "
                f'in a clone of jollycat, run pip install ".[{extra}]"',
                name=module,
            )


def versions(*packages: str) -> dict[str, str]:
    names = ("jollycat", "numpy", "numba", *packages)
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}
