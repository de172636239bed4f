"""Policies from users' Python: an object, a class or a function, live or in a file."""

import inspect
import itertools
import sys
import types
from contextlib import AbstractContextManager, chdir, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from jollycat_agents.migrations.pickles.names import old_names
from jollycat_agents.policies import advice
from jollycat_agents.policies.actor import Actor, actor_in
from jollycat_agents.policies.blame import describe_exception, place_of
from jollycat_agents.policies.interface import (
    AnyPolicy,
    PolicyError,
    Wrapper,
    declared_on_illegal,
    has_memory,
    is_policy,
)
from jollycat_agents.policies.loading.agent_imports import AgentImports
from jollycat_agents.policies.loading.functions import MemoryFunction, ViewFunction, takes_memory
from jollycat_agents.policies.loading.torch_module import RecurrentModel, TorchPolicy, from_module
from jollycat_agents.policies.loading.user_modules import FILE_MODULE
from jollycat_agents.policies.loading.wrappers import wrapped
from jollycat_agents.policies.network import Network
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

MAX_SOURCE_BYTES = 16 * 2**20
_ARGUMENTS = {"probabilities": 2, "initial_state": 1, "act": 3}
_serial = itertools.count()


def built(kind: Any, rules: Rules) -> Any:
    """An instance of a class, which is given the rules if it takes them. Anything else as it is."""
    if not issubclass(type(kind), type):
        return kind
    parameters: Any = {}
    with suppress(ValueError):  # a class written in C may have no signature
        parameters = inspect.signature(kind).parameters
    try:
        if "rules" in parameters:
            return kind(rules=rules)
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            with suppress(TypeError):  # it may hand them on to a base class that takes none
                return kind(rules=rules)
        return kind()
    except (Exception, SystemExit) as error:
        call = f"{kind.__name__}({'rules=rules' * ('rules' in parameters)})"
        raise PolicyError(f"building {call} raised {describe_exception(error)}") from error


def _check_call(function: Any, arguments: int, change: str) -> None:
    """A call that does not fit raises in our code, and would name no line of the user's."""
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return
    try:
        signature.bind(*[None] * arguments)
    except TypeError as error:
        call = f"{getattr(function, '__name__', 'policy')}({', '.join(signature.parameters)})"
        raise PolicyError(f"{call} has other parameters{place_of(function)}: {change}") from error


def _methods(policy: object) -> tuple[str, ...]:
    return ("initial_state", "act") if has_memory(policy) else ("probabilities",)


def as_policy(thing: Any, rules: Rules) -> AnyPolicy:
    thing = built(thing, rules)
    if isinstance(thing, Network | TorchPolicy | RecurrentModel) or actor_in(thing):
        return cast(AnyPolicy, thing)  # they apply their own `on_illegal`
    if is_policy(thing):
        for name in _methods(thing):
            _check_call(getattr(thing, name), _ARGUMENTS[name], advice.METHOD_SIGNATURES[name])
        return wrapped(thing, declared_on_illegal(thing))
    if (policy := from_module(thing, rules)) is not None:
        return policy
    if callable(thing):
        if takes_memory(thing):
            return MemoryFunction(thing, rules)
        _check_call(thing, 1, advice.VIEW_SIGNATURE)
        return ViewFunction(thing, rules)
    raise UsageError(
        f"{checks.brief(thing)} is no policy: it needs a probabilities(observations, action_masks) "
        "method, or initial_state(count) and act(observations, action_masks, state), "
        f"or must be a function of a View; {advice.ACTOR}"
    )


class FilePolicy(Wrapper):
    """The policy in a Python file, with the modules that it imports, which are its alone."""

    as_policy = staticmethod(as_policy)
    any_has_run = False

    def __init__(self, path: Path, name: str, rules: Rules, *, in_folder: bool = False) -> None:
        self.path, self.name, self.in_folder = path.absolute(), name, in_folder
        self._made_for, FilePolicy.any_has_run = rules, True
        home = self.path.resolve().parent if self.path.is_symlink() else self.path.parent
        self._imports = AgentImports(home, self.path.parent if in_folder else Path.cwd())
        source = checks.read_source(path, MAX_SOURCE_BYTES)
        with self._imports.active(), chdir(self.path.parent) if in_folder else nullcontext():
            module = self._run(source)
            if not hasattr(module, name):
                raise UsageError(_no_policy(path.name, name, module))
            self._policy = self.as_policy(getattr(module, name), rules)
        self._describe(self._policy)
        for method in () if isinstance(self._policy, Actor) else _methods(self._policy):
            setattr(self, method, partial(self._call, method))

    def _call(self, method: str, *arguments: Any, **named: Any) -> Any:
        with self._imports.active():
            return getattr(self._policy, method)(*arguments, **named)

    def running(self) -> AbstractContextManager[None]:
        """While an actor from this file decides, in any number of threads."""
        return self._imports.active_in_threads()

    @property
    def spec(self) -> str:
        """The spec that loads this policy."""
        if self.in_folder:
            return str(self.path.parent)
        return str(self.path) if self.name == "policy" else f"{self.path}:{self.name}"

    def __deepcopy__(self, memo: dict[int, Any]) -> "FilePolicy":
        return self  # it never changes, while its file may

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), in_folder=self.in_folder), (self.path, self.name, self._made_for)

    def _run(self, source: str) -> types.ModuleType:
        module = types.ModuleType(f"{FILE_MODULE}{next(_serial)}")
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module  # dataclasses look their module up there
        try:
            exec(compile(source, self.path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise PolicyError(f"loading it raised {describe_exception(error)}") from error
        return module


def _no_policy(file: str, name: str, module: types.ModuleType) -> str:
    own = [
        f"{key}{place_of(getattr(thing, 'probabilities', thing))}"
        for key, thing in vars(module).items()
        if (inspect.isfunction(thing) or inspect.isclass(thing))
        and thing.__module__ == module.__name__
    ]
    found = f", only {', '.join(own)}" if 0 < len(own) <= 3 else ""
    return (
        f"{file} defines no {checks.brief(name)}{checks.suggestion(name, vars(module))}{found}: "
        f"{advice.NAME_IT}, or name the policy as FILE.py:name"
    )


__getattr__ = old_names(__name__)
