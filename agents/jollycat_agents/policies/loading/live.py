"""Sending the caller's live objects to another process."""

import io
import sys
import threading
import warnings
from typing import Any

import cloudpickle

from jollycat_agents.policies.loading.user_modules import user_modules
from jollycat_env.errors import UsageError

_registering = threading.Lock()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        """A TorchScript module refuses to be pickled, and has a format of its own."""
        torch = sys.modules.get("torch")
        if torch is not None and issubclass(type(thing), torch.jit.ScriptModule):
            return _load_script, (thing.save_to_buffer(),)
        return super().reducer_override(thing)


def _load_script(content: bytes) -> Any:
    import torch

    with warnings.catch_warnings(action="ignore"):  # that TorchScript is deprecated
        return torch.jit.load(io.BytesIO(content))  # type: ignore[no-untyped-call]


def pickle_live(thing: object) -> bytes:
    """Pickle the user's own code by value, with the globals that it has now.

    By name, a worker would import it afresh and lose whatever was set since, and a changed function
    would keep its old hash.
    """
    with _registering:
        already = cloudpickle.list_registry_pickle_by_value()
        modules = [module for name, module in user_modules().items() if name not in already]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO()).dump(thing)
            return file.getvalue()
        except Exception as error:
            raise UsageError(
                f"a live policy cannot be sent to another process ({error}); "
                "put it in a file, and give its path"
            ) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
