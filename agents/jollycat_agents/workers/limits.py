"""What an agent in a process of its own may use, and the ways in which it can fail."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from jollycat_agents.policies.interface import PolicyError
from jollycat_env import checks
from jollycat_env.errors import UsageError

ROWS_PER_CALL = 1024
STATUSES = ("invalid", "error", "exited", "timeout", "memory", "nonsense")
PATIENCE = 5  # by the clock, an agent may take so many times its limits, as on a busy machine
_MAX_SECONDS = 86_400
Held = TypeVar("Held")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    time_limit: float  # seconds of CPU time for one call, of at most ROWS_PER_CALL observations
    load_limit: float  # and to start and load
    memory_limit: int  # megabytes, with any processes that it starts

    def __post_init__(self) -> None:
        for name in ("time_limit", "load_limit"):
            value = getattr(self, name)
            if not (isinstance(value, numbers.Real) and 0 < float(value) <= _MAX_SECONDS):
                raise UsageError(
                    f"{name} must be above 0 and at most {_MAX_SECONDS:,} seconds, "
                    f"not {checks.brief(value)}"
                )
            object.__setattr__(self, name, float(value))
        megabytes = checks.whole_number("memory_limit", self.memory_limit, 64, 2**24)
        object.__setattr__(self, "memory_limit", megabytes)

    def allowance(self, rows: int) -> float:
        """The seconds that a call may take on average, lest a slow entry hold up a whole board."""
        return self.time_limit * (1 / 200 + rows / 10_000)


GENEROUS = Limits(_MAX_SECONDS, _MAX_SECONDS, 2**24)


@dataclass(frozen=True)
class Failure:
    status: str  # one of STATUSES
    reason: str
    on_average: bool = False  # a timeout of the running allowance, and not of one call
    may_be_the_machine: bool = False  # we found it too slow, or something else killed it

    @staticmethod
    def of(error: BaseException) -> "Failure":
        """The kind of failure that one of our errors about a policy stands for."""
        cause = error.__cause__ or error
        if isinstance(cause, MemoryError):
            status = "memory"
        elif isinstance(cause, SystemExit):
            status = "exited"
        elif isinstance(error, PolicyError):
            status = "nonsense" if cause is error else "error"
        else:
            status = "invalid" if isinstance(error, ValueError | ImportError) else "error"
        return Failure(status, (str(error) or type(error).__name__)[:500])


class AgentFailedError(Exception):
    def __init__(self, digest: str, failure: Failure) -> None:
        super().__init__(digest, failure)
        self.digest, self.failure = digest, failure


def trying_again(task: Callable[[Held], Result], players: Held) -> Result:
    """What may be the machine's fault counts only if a new process repeats it."""
    try:
        return task(players)
    except AgentFailedError as error:
        if not error.failure.may_be_the_machine:
            raise
    return task(players)
