"""The settings of `solve`. See ../settings.py."""

from dataclasses import dataclass

from jollycat_agents.settings import PathLike, Shown, Switch, TableSettings


@dataclass(frozen=True, kw_only=True)
class SolveSettings(Shown, TableSettings):
    out: PathLike | None = None
    """Save the policy to this .safetensors file. A killed search then resumes."""
    overwrite: Switch = False
    """Replace that file."""
    target: float | None = None
    """The gain at which to stop: by default 1e-6, or 1e-10 for a tiny game."""
    iterations: int = 2000
    """Stop after this many, whatever the gain."""
