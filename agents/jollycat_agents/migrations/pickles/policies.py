"""The states of policies. Earlier releases decided for a module or a class how it plays, where
today its owner says so. Each gets the words that describe how it played then."""

from pathlib import Path
from typing import Any

import numpy as np

from jollycat_agents.migrations.pickles import State
from jollycat_agents.policies.interface import AnyPolicy, declared_on_illegal, is_policy
from jollycat_agents.policies.loading import user_code
from jollycat_agents.policies.loading.sb3_live import LiveModel, read_model
from jollycat_agents.policies.loading.torch_module import TorchPolicy, from_module, is_module
from jollycat_agents.policies.loading.wrappers import WrappedPolicy, wrapped
from jollycat_env import layout
from jollycat_env.rules import Rules


def agent(state: State) -> State:
    """Only an earlier release's `Agent` has a state: today's is pickled as a call."""
    return state | {"policy": _masked(state["policy"])}


def memory(state: State) -> State:
    if "_shelves" in state:
        state["_buffers"], state["_buffer_of"] = state.pop("_shelves"), state.pop("_shelf")
    if "_policy" in state:
        state["_recurrent"] = _masked(state.pop("_policy"))
    return state


def network(state: State) -> State:
    """Those of f9317c5 all sampled from the legal logits of the bare observation."""
    return {"on_illegal": "mask", "greedy": False, "history": False, "scaling": None} | state


def module(state: State) -> State:
    if "_from_sb3" in state:  # f9317c5 took every output for logits, and masked it
        model = LiveModel(state["module"], "mask") if state.pop("_from_sb3") else None
        state |= {"model": model, "outputs": "logits", "on_illegal": "mask", "history": False}
    elif "outputs" not in state:  # cf09ae9
        greedy, softmax = state.pop("greedy"), state.pop("_gives_probabilities")
        if softmax is None and state["model"] is None:  # it had not played yet
            softmax = _ends_in_softmax(state["module"], state["rules"], state["history"])
        state["outputs"] = "values" if greedy else "probabilities" if softmax else "logits"
    return state


def _masked(policy: Any) -> Any:
    """A user's object that said nothing of the forbidden action was masked."""
    is_ours = type(policy).__module__.startswith("jollycat_agents.")
    return policy if is_ours else wrapped(policy, declared_on_illegal(policy) or "mask")


def _ends_in_softmax(module: Any, rules: Rules, history: bool) -> bool:
    """As cf09ae9 told it, from the module's answers to these rows."""
    rows = np.random.default_rng(0).random((64, layout.size(rules, history)), np.float32).round()
    output = TorchPolicy(module, rules, "logits", "mask", None, history).logits(rows)
    constant_logits = np.isin(output, (0, 1)).all() and (output == output[0]).all()
    adds_up = (output >= 0).all() and (abs(output.sum(1) - 1) < 1e-4).all()
    return bool(adds_up and not constant_logits)


class Unmasked(WrappedPolicy):
    """What cf09ae9 put around a policy that said `on_illegal = "keep"`."""

    def __setstate__(self, state: State) -> None:
        today: Any = wrapped(state["policy"], "keep")
        self.__class__ = type(today)
        vars(self).update(vars(today))


UnmaskedRecurrent = Unmasked


def as_released(thing: Any, rules: Rules) -> AnyPolicy:
    """A live agent as cf09ae9 read it. It may be a bare module, or a class that says nothing."""
    thing = user_code.built(thing, rules)
    if is_policy(thing):
        thing = _masked(thing)
    elif model := read_model(thing, needs_model=False):
        thing = model
    elif is_module(thing):
        thing = from_module(thing, rules, "logits", declared_on_illegal(thing) or "mask")
        if _ends_in_softmax(thing.module, rules, thing.history):
            thing.outputs = "probabilities"
    return user_code.as_policy(thing, rules)


class FilePolicy(user_code.FilePolicy):
    """An agent's file in an old pickle. Its code was written for that release."""

    as_policy = staticmethod(as_released)


def _reload(path: Path, name: str, rules: Rules, in_folder: bool) -> FilePolicy:
    return FilePolicy(path, name, rules, in_folder=in_folder)
