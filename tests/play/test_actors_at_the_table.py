SURE = """
from jollycat_agents import Actor
def make(seed):
    turns = []
    def act(observation, mask):
        turns.append(seed)
        return 0 if len(turns) % 2 else 2 if mask[2] else 1
    return act
policy = Actor(make)
"""


def test_an_actor_is_an_opponent_and_a_hint_with_its_own_state(jollycat, typing, tmp_path):
    (actor := tmp_path / "turns.py").write_text(SURE)
    typing(*["k"] * 200)
    played = jollycat("play", "--vs", actor, "--hint", actor, "--seed", 3, "--tokens", 3)
    assert played.status == 0 and " won after " in played.out
    keeps = ["would keep (100%)" in line for line in played.out.splitlines() if "Hint:" in line]
    assert len(keeps) > 2 and keeps == [turn % 2 == 0 for turn in range(len(keeps))]
