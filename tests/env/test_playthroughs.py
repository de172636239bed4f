"""Recorded games. Any change to the rules, the deals, the observation or the state shows here.

Such a change needs a new environment version. Then record the games again, from the repository's
root, with `python -m tests.env.test_playthroughs`.
"""

import hashlib
from pathlib import Path

import numpy as np
import pytest

from tests.env.playing import TABLES, AecTable

RECORDING = Path(__file__).parents[1] / "samples" / "playthroughs_v1.txt"
GAMES = [
    ("jolly_cat", 4, "win", 1000),
    ("jolly_cat", 7, "tokens", 5),
    ("jolly_cat", 10, "tokens", 3),
    ("cuckoo", 3, "win", 1000),
    ("le_her", 2, "win", 1000),
]


def sparse(values):
    return " ".join(f"{index}:{values[index]:.4g}" for index in np.flatnonzero(values))


def record(kind):
    for rules, players, reward, max_rounds in GAMES:
        table = kind(players, players, rules=rules, reward=reward, max_rounds=max_rounds)
        yield f"# {rules}, {players} players, seed {players}, reward {reward}"
        yield "# seat | observation | mask | state digest | action | rewards"
        ended = False
        while not ended:
            seat, row, mask = table.turn()
            digest = hashlib.sha256(table.state().astype("<f4").tobytes()).hexdigest()[:8]
            action = int(digest, 16) % 2 * (1 + int(mask[2]))
            rewards, terminated, truncated = table.step(action)
            ended = terminated or truncated
            yield f"{seat} | {sparse(row)} | {mask} | {digest} | {action} | [{sparse(rewards)}]"
        for row in table.final_observations():
            yield f"{'won' if terminated else 'truncated'} | {sparse(row)}"


@pytest.mark.parametrize("kind", TABLES)
def test_games_play_out_as_they_were_recorded(kind):
    assert list(record(kind)) == RECORDING.read_text().splitlines()


if __name__ == "__main__":
    RECORDING.write_text("\n".join(record(AecTable)) + "\n")
