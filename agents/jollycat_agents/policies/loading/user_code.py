"""Policies from users' Python: an object, a class or a function, live or in a file."""

import inspect
import itertools
import numbers
import sys
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, cast

import numpy as np

from jollycat_agents.policies import corrections
from jollycat_agents.policies.interface import (
    Chances,
    Masks,
    Observations,
    Policy,
    PolicyError,
    declared_on_illegal,
    describe_exception,
    forbidden_as_keep,
    from_exchange,
    from_torch,
)
from jollycat_agents.policies.loading.torch_module import TorchPolicy, from_module
from jollycat_agents.policies.loading.user_modules import user_modules
from jollycat_agents.policies.network import Network
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules
from jollycat_env.views.view import View, decode_rows

MAX_SOURCE_BYTES = 16 * 2**20
_serial = itertools.count()
_importing = threading.RLock()


class ViewFunction:
    """A function from a `View` to the probability of exchanging, as a policy."""

    def __init__(self, function: Callable[[View], Any], rules: Rules) -> None:
        self.function, self.rules = function, rules

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        views = decode_rows(layout.as_rows(observations, self.rules), self.rules)
        answers = [_one_number(self.function(view)) for view in views]
        for answer in answers:
            if not _is_probability(answer):
                raise PolicyError(
                    f"the policy returned {checks.brief(answer)}, not a probability from 0 to 1"
                )
        return from_exchange(np.array(answers, np.float64), action_masks)


def _one_number(answer: Any) -> Any:
    """The number in a tensor or an array that holds just one."""
    if isinstance(answer, bool | float):
        return answer
    array = from_torch(answer)
    return array.item() if isinstance(array, np.ndarray) and array.size == 1 else answer


def _is_probability(answer: Any) -> bool:
    return isinstance(answer, np.bool_ | numbers.Real) and bool(answer <= 1 and not answer < 0)


class Unmasked:
    """A user's policy that says `on_illegal = "keep"`, with that applied to its answers."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.rules = getattr(policy, "rules", None)
        self.only_for_players = getattr(policy, "only_for_players", None)

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        corrections.note()
        masks = np.array(action_masks)  # the policy may write into the one that it is given
        return forbidden_as_keep(self.policy.probabilities(observations, action_masks), masks)


def _build(kind: Any, rules: Rules) -> Any:
    """An instance, which is given the rules if it takes them."""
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


def as_policy(thing: Any, rules: Rules) -> Policy:
    if inspect.isclass(thing):
        thing = _build(thing, rules)
    if isinstance(thing, Network | TorchPolicy):  # they apply their own `on_illegal`
        return thing
    if callable(getattr(thing, "probabilities", None)):
        return Unmasked(thing) if declared_on_illegal(thing) == "keep" else cast(Policy, thing)
    if (policy := from_module(thing, rules)) is not None:
        return policy
    if callable(thing):
        return ViewFunction(thing, rules)
    raise UsageError(
        f"{checks.brief(thing)} is no policy: it needs a probabilities(observations, action_masks) "
        "method, or must be a function of a View"
    )


class FilePolicy:
    """The policy in a Python file, which may import the modules beside it.

    Those modules are visible only while the policy runs, so two agents can each have a `model.py`.
    """

    def __init__(self, path: Path, name: str, rules: Rules, *, in_folder: bool = False) -> None:
        self.path, self.name, self.in_folder = path.absolute(), name, in_folder
        self._made_for = rules
        self._siblings: dict[str, types.ModuleType] = {}
        self._namesakes = _namesakes(self.path.parent)
        source = checks.read_text(path, MAX_SOURCE_BYTES)
        with self._own_modules(), chdir(self.path.parent) if in_folder else nullcontext():
            module = self._run(source)
            if not hasattr(module, name):
                raise UsageError(
                    f"{path.name} defines no {checks.brief(name)}"
                    f"{checks.suggestion(name, vars(module))}; name the policy as FILE.py:name"
                )
            self._policy = as_policy(getattr(module, name), rules)
        self.rules = getattr(self._policy, "rules", None)
        self.only_for_players = getattr(self._policy, "only_for_players", None)

    def probabilities(self, observations: Observations, action_masks: Masks) -> Any:
        with self._own_modules():
            return self._policy.probabilities(observations, action_masks)

    @property
    def spec(self) -> str:
        """The spec that loads this policy."""
        if self.in_folder:
            return str(self.path.parent)
        return str(self.path) if self.name == "policy" else f"{self.path}:{self.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reload, (self.path, self.name, self._made_for, self.in_folder)

    def _run(self, source: str) -> types.ModuleType:
        module = types.ModuleType(f"_jollycat_user_{next(_serial)}")
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module  # dataclasses look their module up there
        try:
            exec(compile(source, self.path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise PolicyError(f"loading it raised {describe_exception(error)}") from error
        return module

    @contextmanager
    def _own_modules(self) -> Iterator[None]:
        folder = str(self.path.parent)
        with _importing:
            clashes = {*self._siblings, *self._namesakes} & sys.modules.keys()
            hidden = {name: sys.modules.pop(name) for name in clashes}
            sys.modules.update(self._siblings)
            count, caching = len(sys.modules), sys.dont_write_bytecode
            sys.path.insert(0, folder)
            sys.dont_write_bytecode = True  # leave the user's folder as it was
            try:
                yield
            finally:
                sys.dont_write_bytecode = caching
                if folder in sys.path:
                    sys.path.remove(folder)
                if len(sys.modules) > count:
                    self._adopt(list(sys.modules)[count:])
                for name in self._siblings:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)

    def _adopt(self, imported: list[str]) -> None:
        for name in imported:
            top = name.partition(".")[0]
            module = sys.modules.get(top)
            spec = getattr(module, "__spec__", None)
            places = (spec.submodule_search_locations or [spec.origin]) if spec else []
            beside = any(place and Path(place).parent == self.path.parent for place in places)
            if beside and (top in imported or top in self._siblings):
                self._siblings[name] = sys.modules[name]


def _namesakes(folder: Path) -> list[str]:
    """The caller's modules that come from elsewhere, but are named like one in this folder."""
    return [
        name
        for name, module in user_modules().items()
        if any(
            (folder / f"{name.partition('.')[0]}{end}").exists() for end in (".py", "/__init__.py")
        )
        and folder not in Path(module.__file__ or "").absolute().parents
    ]


def _reload(path: Path, name: str, rules: Rules, in_folder: bool) -> FilePolicy:
    return FilePolicy(path, name, rules, in_folder=in_folder)
