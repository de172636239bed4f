"""The name under which pickles of version 0.1 ask for this."""

from jollycat_env.scenario import Scenario as Position

__all__ = ["Position"]
