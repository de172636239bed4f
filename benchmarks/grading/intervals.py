"""How often plain 95% intervals cover the exact value, and how many games pairing saves."""

from benchmarks import machine
from benchmarks.report import Row, show

PAIRS = (
    ("careful:4", "threshold:4"),
    ("equilibrium", "odds"),
    ("odds", "careful:4"),
    ("careful:3", "careful:4"),
    ("odds", "keep"),
    ("odds", "random"),
)


def main() -> None:
    machine.pin(1)
    from jollycat_agents import compare
    from tests.grading.against_exact import plain_coverage

    shares = plain_coverage(range(1000, 1400), 4000)
    show(
        "Plain intervals over 400 seeds, %",
        [Row(name, 100 * share) for name, share in shares.items()],
    )
    savings = {
        pair: compare(*pair, games=200_000, adjust=False, seed=1).saving or 0 for pair in PAIRS
    }
    show("Games that pairing saves, times", [Row(" and ".join(p), s) for p, s in savings.items()])


if __name__ == "__main__":
    main()
