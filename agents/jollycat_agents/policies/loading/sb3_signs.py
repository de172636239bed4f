"""Signs that a Stable-Baselines3 model, live or archived, does not play on our observations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

_ROUNDING = 1e-2  # allows for observations that were cast to float16
STATISTICS_ADVICE = (
    "If you trust its files, load it with the statistics that VecNormalize saved, and use that "
    "model, or save_policy's file of it if it has no memory: "
    '`PPO.load(FILE, VecNormalize.load(STATISTICS, make_vec_env("JollyCat-v1")))`, '
    "with its own algorithm in place of PPO, and env_kwargs={'history': True} if it had history"
)
ACTOR_ADVICE = (
    "Grade it through its own predict: "
    '`Actor(lambda seed: lambda obs, mask: model.predict(wrap(obs))[0], on_illegal="keep")`, '
    "where wrap is what its wrappers did, if any. Map a changed action back, and give a "
    "MaskablePPO action_masks=mask. A frame stack, or a recurrent model's "
    "`action, state = model.predict(wrap(obs), state)`, keeps its state in make(seed): "
    'see "Wrapped models" in docs/agents.md'
)


def wrapper_error(sign: str) -> UsageError:
    return UsageError(
        f"{sign}, so it was not trained on this game's own observations and actions. {ACTOR_ADVICE}"
    )


def has_history(shape: Any, rules: Rules) -> bool:
    """Which of the game's two observations a model takes. Any other is refused."""
    narrow, wide = layout.size(rules), layout.size(rules, True)
    if shape not in ([narrow], [wide]):
        raise UsageError(
            f"its observation has shape {checks.brief(shape)}, and that of these rules [{narrow}], "
            f"or [{wide}] with history. Give the rules that it was trained under, "
            f"unless it was wrapped. {ACTOR_ADVICE}"
        )
    return bool(shape == [wide])


def check_actions(count: Any) -> None:
    if count not in (3, "3"):
        raise wrapper_error("its actions are not the game's three")


def check_observations(
    low: NDArray[Any], high: NDArray[Any], last: Any, original: Any, *, off_policy: bool
) -> None:
    """Refuse a model that needs more than its weights, by its bounds and its latest observations.

    `original` is what `VecNormalize` was given. Off-policy algorithms fill it without one too, and
    a model forgets `last` when it is given another environment.
    """
    if original is not None and not are_ours(original):
        raise wrapper_error("its last observation is none that the game gives")
    if last is not None and not are_ours(last):
        if original is None:
            raise wrapper_error("its last observation is none that the game gives")
        raise UsageError(
            f"it was trained under VecNormalize, whose statistics it lacks. {STATISTICS_ADVICE}"
        )
    if last is None and original is not None and not off_policy:
        raise UsageError(
            f"it was trained under VecNormalize, and then given an environment without. "
            f"{STATISTICS_ADVICE}"
        )
    exact = (low == 0).all() and (high == 1).all()
    # Someone's own environment may declare wide bounds around the very same observations.
    wide = len(set(low.flat)) == len(set(high.flat)) == 1 and low.max() <= 0 and high.min() >= 1
    if not (exact or (wide and (last is not None or original is not None))):
        raise wrapper_error("its observations' bounds are not 0 and 1")


def are_ours(observations: NDArray[Any]) -> bool:
    """Whether the game could give each of these rows, under some rules, with history or not."""
    rows = np.asarray(observations, np.float64)
    history = sum(field.size or 0 for field in layout.HISTORY_FIELDS)
    in_range = ((rows >= 0) & (rows <= 1)).all()
    return bool(in_range) and (_are_plain(rows) or _are_plain(rows[..., :-history]))


def _are_plain(rows: NDArray[np.float64]) -> bool:
    sizes = [field.size for field in layout.FIELDS]
    ranks, rest = divmod(rows.shape[-1] - sum(filter(None, sizes)), sizes.count(None))
    if rows.ndim != 2 or ranks < 1 or rest:
        return False
    parts = np.split(rows, np.cumsum([size or ranks for size in sizes])[:-1], 1)
    field = {field.name: part for field, part in zip(layout.FIELDS, parts, strict=True)}
    flags = np.hstack(
        [field[name] for name in ("card", "dealt", "dealer", "out", "kept", "traded")]
    )
    cards, living = field["card"].sum(1), field["living"][:, 0] * checks.MAX_PLAYERS
    return bool(
        np.isin(flags, (0, 1)).all()
        and (cards + field["out"][:, 0] == 1).all()
        and (field["dealt"].sum(1) == cards).all()
        and (field["dealer"].sum(1) == 1).all()
        and living.all()
        and (abs(np.count_nonzero(field["tokens"], 1) - living) < _ROUNDING).all()
    )
