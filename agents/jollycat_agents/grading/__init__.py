"""Win rates, differences and sampled gains of fixed agents, each with its interval."""
