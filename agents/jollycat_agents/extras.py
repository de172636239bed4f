"""Optional packages: a clear message where one is missing, and the versions of those present."""

import platform
from importlib import metadata
from importlib.util import find_spec

ENVIRONMENT = "JollyCat-v1"
POOLS_VERSION = 1  # of the built-in pools, which `policies/built_in/population.py` lists
_MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"),
    "render": ("pygame",),
    "cluster": ("distributed",),
    "frames": ("pandas",),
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
    """All that a figure depends on besides its settings, for whoever cites or repeats it."""
    names = ("jollycat", "numpy", "numba", *packages)
    return (
        {"python": platform.python_version()}
        | {name: metadata.version(name) for name in names}
        | {"environment": ENVIRONMENT, "population": str(POOLS_VERSION)}
    )
