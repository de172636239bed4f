"""A program that compiles what an agent may use of ours, by using it. It runs no agent's code."""

import numpy as np
from filelock import FileLock

import jollycat_env
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading.specs import SHIPPED, load_policy
from jollycat_env.kernel import cache


def compile_for_agents() -> None:
    for history in (False, True):
        env = jollycat_env.env(history=history)
        env.reset(seed=0)
        seen = env.observe(env.agent_selection)
        jollycat_env.redeal(env, env.agent_selection, seed=0)
        copy = jollycat_env.redeal(jollycat_env.decode(seen["observation"]), seed=0)
        for _ in copy.agent_iter():
            _, _, terminated, truncated, _ = copy.last()
            copy.step(None if terminated or truncated else 0)
        rows, masks = seen["observation"][None], seen["action_mask"][None].astype(bool)
        for name in ("odds", *SHIPPED, POOLS["population"][0]):
            policy = load_policy(BuiltIn(name))
            if getattr(policy, "history", False) != history:
                continue
            if hasattr(policy, "act"):
                policy.act(rows, masks, policy.initial_state(1))
            else:
                policy.probabilities(rows, masks)
    batch = jollycat_env.BatchEnv(1)
    batch.reset(seed=0)
    batch.step(np.zeros(1, np.int64))


if __name__ == "__main__":
    # One worker compiles for all. Inside the cache, an entry could take the lock and keep it.
    with FileLock(f"{cache.folder()}.lock"):
        compile_for_agents()
