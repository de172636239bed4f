"""Who is in the built-in pools. A pool never changes: other members would need a new name."""

from jollycat_agents.policies.built_in.spec import BuiltIn

TRAINING, HELD_OUT = BuiltIn("population"), BuiltIn("population:test")
_STYLES = {
    TRAINING: "sound timid very_timid timid_dealer bold very_bold bold_dealer careless "
    "careless_bold noisy very_noisy bluffer reckless_behind",
    HELD_OUT: "hesitant vague reckless_ahead panicky copycat careless_timid bold_trader wild",
}
# Each pool's members, as specs. They have equal weights.
POOLS: dict[str, tuple[str, ...]] = {
    pool: (
        *(BuiltIn(f"population:{style}") for style in styles.split()),
        *[BuiltIn("odds")] * (pool == TRAINING),
    )
    for pool, styles in _STYLES.items()
}
