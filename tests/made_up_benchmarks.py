"""Results of `benchmark` with figures that are given, not played."""

from jollycat_agents.benchmarking.results import (
    AgentScores,
    Benchmark,
    Checkpoint,
    Difference,
    Mean,
    Method,
    Point,
    Score,
)

AWKWARD = [
    "$x^2$ & 50% #1",
    "_private",
    "back\\slash{~}",
    "策略 λ=0.9 é ą",
    "=1+1",
    "[a]|<b>*--\x1b[31m",
]
ABOUT = {"seed": 0, "rules": {"tokens": 3}, "versions": {"jollycat": "1"}}


def method(name, gains, *, seeds=3, at_least=False, memory=False, note=""):
    """`gains` has the mean at each step, or `None` where a checkpoint failed."""

    def mean(value, spread, at_least=False):
        return Mean(value, (value - spread, value + spread) if seeds > 1 else None, at_least)

    last = list(gains)[-1]
    curve = [
        Point(
            steps,
            None if memory else mean(gain, gain / 4, at_least),
            mean(0.3 - gain / 2, 0.004) if memory or steps == last else None,
        )
        if gain is not None
        else Point(steps, None, None)
        for steps, gain in gains.items()
    ]
    gain, rate = curve[-1].gain, curve[-1].win_rate
    return Method(
        name=name,
        seeds=seeds,
        steps=last,
        gain=gain and gain.value,
        gain_ci95=gain and gain.ci95,
        gain_at_least=at_least,
        win_rate=rate and rate.value,
        win_rate_ci95=rate and rate.ci95,
        curve=tuple(curve),
        checkpoints=tuple(
            Checkpoint("run", steps, failure="it raised")
            for steps, gain in gains.items()
            if gain is None
        ),
        note=note,
    )


def learning(name, end=0.01, **options):
    steps = [2**k * 10_000 for k in range(8)]
    return method(name, {n: end + 0.3 * (10_000 / n) ** 1.2 for n in steps}, **options)


BASELINES = [
    method("MaskablePPO", {10**5: 0.05, 10**6: 0.012}, seeds=5),
    method("DQN", {10**5: 0.04, 10**6: 0.022}, seeds=5),
    method("NFSP", {10**5: 0.21, 10**6: 0.06}, seeds=5),
    method("Plain trainer", {10**5: 0.03, 10**6: 0.004}, seeds=5),
    method("Paired trainer", {10**5: 0.01, 10**6: 0.0005}, seeds=5, note="It reads hidden cards."),
]


def difference(a, b, **changes):
    figures = {"difference": -0.012, "ci95": (-0.02, -0.004), "bound": None, "better": a}
    return Difference(a, b, "gain", **figures | {"verdict": f"{a} is better"} | changes)


def result(*methods, differences=(), baselines=BASELINES, notes=()):
    return Benchmark(
        players=4,
        methods={each.name: each for each in methods},
        differences=tuple(differences),
        baselines={each.name: each for each in baselines},
        notes=tuple(notes),
        **ABOUT,
    )


def awkward():
    methods = [learning(name, 0.003 * 2**k) for k, name in enumerate(AWKWARD)]
    pairs = [difference(name, AWKWARD[0]) for name in AWKWARD[1:]]
    return result(*methods, differences=pairs, notes=[f"{name} failed." for name in AWKWARD])


def scores(**changes):
    figures = {
        "agent": "mine",
        "gain": Score(0.00052, (0.00052, 0.00052), 4, "exact"),
        "large_gain": Score(0.011, (0.009, 0.013), 10, "sampled", 20_000, at_least=True),
        "win_rate": Score(0.29, (0.2895, 0.2905), 4, "adjusted", 8000),
        "notes": (),
    }
    return AgentScores(**figures | changes, **ABOUT)
