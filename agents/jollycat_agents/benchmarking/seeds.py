"""From each run's scores to means over seeds, and to the differences between methods."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean, variance

from jollycat_agents.benchmarking.results import Checkpoint, Difference, Mean, Method, Point, Score
from jollycat_agents.grading import intervals

_ONE_SEED = "no verdict: one seed shows no spread between seeds"


def method_of(name: str, checkpoints: Sequence[Checkpoint], seeds: int, note: str = "") -> Method:
    """Its curve has the steps at which each of so many seeds has a checkpoint."""
    by_steps: dict[int | None, list[Checkpoint]] = {}
    for checkpoint in checkpoints:
        by_steps.setdefault(checkpoint.steps, []).append(checkpoint)
    curve = [
        Point(
            steps,
            _mean([each.gain for each in found], is_gain=True),
            _mean([each.win_rate for each in found], is_gain=False),
        )
        for steps, found in sorted(by_steps.items(), key=lambda item: item[0] or 0)
        if len(found) == seeds
    ]
    gain, rate = curve[-1].gain, curve[-1].win_rate
    return Method(
        name=name,
        seeds=seeds,
        steps=curve[-1].steps,
        gain=gain.value if gain else None,
        gain_ci95=gain.ci95 if gain else None,
        gain_at_least=bool(gain and gain.at_least),
        win_rate=rate.value if rate else None,
        win_rate_ci95=rate.ci95 if rate else None,
        curve=tuple(curve),
        checkpoints=tuple(checkpoints),
        note=note,
    )


def differences(methods: Sequence[Method]) -> tuple[Difference, ...]:
    return tuple(_difference(a, b) for a, b in combinations(methods, 2))


def _mean(found: Sequence[Score | None], *, is_gain: bool) -> Mean | None:
    scores = [score for score in found if score]
    if len(scores) < len(found):
        return None
    value, at_least = fmean(s.value for s in scores), any(s.at_least for s in scores)
    if len(scores) == 1:
        return Mean(value, None, at_least)
    interval = intervals.student_on_logs if is_gain else intervals.student
    low, high = interval(value, _spread(scores), len(scores))
    most = 1 - 1 / scores[0].players if is_gain else 1.0
    return Mean(value, (max(low, 0.0), most if at_least else min(high, most)), at_least)


def _spread(scores: Sequence[Score]) -> float:
    """The variance between seeds. It is no less than what sampling alone must give."""
    errors = [(s.ci95[1] - s.ci95[0]) / (2 * intervals.Z95) * (not s.at_least) for s in scores]
    return max(variance(s.value for s in scores), fmean(error**2 for error in errors))


def _difference(a: Method, b: Method) -> Difference:
    last = [[c for c in method.checkpoints if c.steps == method.steps] for method in (a, b)]
    by_gain = all(each.gain or each.failure for found in last for each in found)
    score = "gain" if by_gain else "win_rate"

    def without_verdict(reason: str, value: float | None = None) -> Difference:
        return Difference(
            a.name, b.name, score, value, None, None if value is None else bound, None, reason
        )

    first, second = ([each.gain if by_gain else each.win_rate for each in c] for c in last)
    ours, theirs = list(filter(None, first)), list(filter(None, second))
    bound = "at least" if by_gain and a.gain_at_least else None
    if len(ours) < a.seeds or len(theirs) < b.seeds:
        return without_verdict("no verdict: a checkpoint failed")
    if by_gain and b.gain_at_least:
        if bound:
            return without_verdict("no verdict: both gains are only lower bounds")
        bound = "at most"
    value = fmean(s.value for s in ours) - fmean(s.value for s in theirs)
    if min(a.seeds, b.seeds) == 1:
        return without_verdict(_ONE_SEED, value)
    low, high = intervals.welch(value, (_spread(ours), a.seeds), (_spread(theirs), b.seeds))
    low, high = -1.0 if bound == "at most" else low, 1.0 if bound == "at least" else high
    better = None
    if low > 0 or high < 0:
        better = a.name if (value < 0) == by_gain else b.name
    verdict = f"{better} is better" if better else "no clear difference"
    return Difference(a.name, b.name, score, value, (low, high), bound, better, verdict)
