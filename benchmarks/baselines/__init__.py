"""The learning baselines that ship with the package. docs/baselines.md gives the method."""
