"""Tune a learner for each budget on one seed, and then train and grade it on five others."""

import json
from dataclasses import dataclass
from pathlib import Path
from time import process_time
from typing import Any

from benchmarks.baselines.learner import Learner, Settings
from jollycat_agents import exploit, storage

SCALES = {100_000: 1, 1_000_000: 4}  # for each budget of decisions
TUNING_SEED = 100
SEEDS = (1, 2, 3, 4, 5)

Grade = dict[str, Any]  # a run's exact gain, its decisions given and rehearsed, and its seconds


@dataclass(frozen=True)
class Grades:
    """Trains and grades each run once, with a line in a file for each, so that it can go on."""

    path: Path

    def of(self, learner: Learner, budget: int, seed: int, settings: Settings) -> Grade:
        run = [learner.name, budget, seed, settings]
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        for earlier, grade in map(json.loads, lines):
            if earlier == run:
                return dict(grade)
        start = process_time()
        trained = learner.train(budget, seed, settings)
        seconds = round(process_time() - start, 1)
        gain = exploit(trained.agent, method="exact").gain
        counts = {"decisions": trained.decisions, "rehearsed": trained.rehearsed}
        grade = {"gain": gain, "seconds": seconds, **counts}
        self.path.parent.mkdir(exist_ok=True)
        storage.write_atomically(self.path, "\n".join([*lines, json.dumps([run, grade]), ""]))
        print(*run, f"{seconds} s, gain {gain:.3%}", flush=True)
        return grade


def tune(learner: Learner, budget: int, grades: Grades) -> tuple[Settings, list[Grade]]:
    """The best settings, and every trial. A change stays if it lowers the gain."""
    best: Settings = {}
    trials: list[Grade] = []
    for change in learner.trials(SCALES[budget]):
        gain = grades.of(learner, budget, TUNING_SEED, best | change)["gain"]
        if all(gain < trial["gain"] for trial in trials):
            best = best | change
        trials.append({"change": change, "gain": gain})
    return best, trials


def note_on(learner: Learner, settings: Settings, grade: Grade) -> str:
    """The learner's own note, and what a reader must know of its longest run."""
    note = learner.note
    if settings.get("reward") == "tokens":
        note += " Tuned, and rewarded in tokens."
    if share := grade["rehearsed"] / grade["decisions"]:
        note += f" Tuned, and rehearses {share:.1f} more decisions for each that is counted."
    return note


def measure(learner: Learner, grades: Grades) -> dict[str, Any]:
    """The learner's entry in baselines.json."""
    tuned = {budget: tune(learner, budget, grades) for budget in SCALES}
    runs = [{b: grades.of(learner, b, seed, tuned[b][0]) for b in SCALES} for seed in SEEDS]

    def by_seed(figure: str) -> list[dict[str, float]]:
        return [{str(budget): grade[figure] for budget, grade in run.items()} for run in runs]

    return {
        "note": note_on(learner, tuned[max(SCALES)][0], runs[0][max(SCALES)]),
        "reads_hidden_cards": learner.reads_hidden_cards,
        "settings": {str(budget): settings for budget, (settings, _) in tuned.items()},
        "runs": by_seed("gain"),
        **{figure: by_seed(figure) for figure in ("decisions", "rehearsed", "seconds")},
        "trials": {str(budget): trials for budget, (_, trials) in tuned.items()},
    }
