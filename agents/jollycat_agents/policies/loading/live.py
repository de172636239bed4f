"""Sending the caller's live objects to another process."""

import threading

import cloudpickle

from jollycat_agents.policies.loading.user_modules import user_modules
from jollycat_env.errors import UsageError

_registering = threading.Lock()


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
            return bytes(cloudpickle.dumps(thing))
        except Exception as error:
            raise UsageError(
                f"a live policy cannot be sent to another process ({error}); "
                "put it in a file, and give its path"
            ) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
