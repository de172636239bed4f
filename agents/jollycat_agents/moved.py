"""Modules under their old names, which stored pickles and models still ask for."""

from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_HOMES = {
    "adapters": "envs",
    "adapters.credit": "training.credit",
    "adapters.gymnasium_env": "released",
    "adapters.gymnasium_vector": "envs.vector",
    "adapters.one_seat": "released",
    "adapters.pool": "arena.pool",
    "adapters.rollout": "training.rollout",
    "adapters.sb3_env": "envs.sb3_env",
    "adapters.sb3_ppo": "training.ppo",
    "adapters.soap": "training.soap",
    "policies.heuristics": "policies.built_in.heuristics",
    "policies.odds": "policies.built_in.odds",
    "policies.specs": "policies.loading.specs",
    "policies.table": "released",
    "policies.torch_module": "policies.loading.torch_module",
    "policies.user_code": "policies.loading.user_code",
    "seating": "released",
}


class Moved:
    """A finder for `sys.meta_path`. It fills an old module with the names of its new home."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        known = package == __package__ and old in _HOMES
        return ModuleSpec(name, self, is_package=True) if known else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home = vars(import_module(f".{_HOMES[module.__name__.partition('.')[2]]}", __package__))
        vars(module).update({name: home[name] for name in home if not name.startswith("__")})
