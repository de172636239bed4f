"""The names under which earlier releases pickled things, and what each is called today."""

from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_A, _E = "jollycat_agents", "jollycat_env"

# A row is a whole module, or one `module:name`. Its new name may itself be an old one.
RENAMED = {
    # As f9317c5 wrote them.
    f"{_A}.adapters.credit": f"{_A}.training.credit",
    f"{_A}.adapters.gymnasium_env": f"{_A}.envs.seat",
    f"{_A}.adapters.gymnasium_vector": f"{_A}.envs.vector",
    f"{_A}.adapters.one_seat:Lineup": f"{_A}.arena.opposition:Opposition",
    f"{_A}.adapters.one_seat:OneSeat": f"{_A}.migrations.pickles.one_seat:OneSeat",
    f"{_A}.adapters.pool": f"{_A}.arena.pool",
    f"{_A}.adapters.rollout": f"{_A}.training.rollout",
    f"{_A}.adapters.sb3_env": f"{_A}.envs.sb3_env",
    f"{_A}.adapters.sb3_ppo": f"{_A}.training.ppo",
    f"{_A}.adapters.soap": f"{_A}.training.soap",
    f"{_A}.policies.heuristics": f"{_A}.policies.built_in.heuristics",
    f"{_A}.policies.odds": f"{_A}.policies.built_in.odds",
    f"{_A}.policies.specs": f"{_A}.policies.loading.specs",
    f"{_A}.policies.table:Page": f"{_A}.policies.built_in.lookup:LookupPage",
    f"{_A}.policies.table:Table": f"{_A}.policies.built_in.lookup:Lookup",
    f"{_A}.policies.torch_module": f"{_A}.policies.loading.torch_module",
    f"{_A}.policies.user_code": f"{_A}.policies.loading.user_code",
    f"{_A}.seating:Seating": "types:SimpleNamespace",
    f"{_E}.game": f"{_E}.running_game",
    f"{_E}.position:Position": f"{_E}.scenario:Scenario",
    # As cf09ae9 wrote them.
    f"{_A}.evaluation.evaluate": f"{_A}.grading.evaluate",
    f"{_A}.evaluation.paired": f"{_A}.grading.compare",
    f"{_A}.evaluation.sampled": f"{_A}.grading.results",
    f"{_A}.arena.lineup:Opposition": f"{_A}.arena.opposition:Opposition",
    f"{_A}.arena.sitting:Sitting": f"{_A}.arena.one_seat_game:OneSeatGame",
    f"{_A}.envs.sb3_env:_AllSeats": f"{_A}.envs.table_groups:AllSeats",
    f"{_A}.envs.sb3_env:_FirstSeat": f"{_A}.envs.table_groups:FirstSeat",
    f"{_A}.policies.built_in.lookup:Page": f"{_A}.policies.built_in.lookup:LookupPage",
    f"{_A}.policies.states:Shelf": f"{_A}.policies.states:StateBuffer",
    **{
        f"{_A}.policies.loading.user_code:{name}": f"{_A}.migrations.pickles.policies:{name}"
        for name in ("_reload", "Unmasked", "UnmaskedRecurrent")
    },
}


def old_names(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that has lost names to the table.

    A module that is gone gets it from `OldModules`. One that still exists ends with the line
    `__getattr__ = old_names(__name__)`.
    """

    def find(name: str) -> Any:
        if new := RENAMED.get(f"{module}:{name}"):
            return resolve_name(new)
        if module in RENAMED and not name.startswith("__"):
            return resolve_name(f"{RENAMED[module]}:{name}")
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class OldModules(Loader):
    """The last finder on `sys.meta_path`. It stands in for the table's modules that are gone."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        gone = any(f"{old.partition(':')[0]}.".startswith(f"{name}.") for old in RENAMED)
        return ModuleSpec(name, self, is_package=True) if gone else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = old_names(module.__name__)
