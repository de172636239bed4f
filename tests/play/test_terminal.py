import pytest

from jollycat_agents.play.narration import narrate
from jollycat_agents.play.replay_file import read_replay
from jollycat_env.options import check_options
from jollycat_env.running_game import Game

PLAY = ("play", "--vs", "random", "careful:4", "--seed", 3)


def test_a_whole_game_is_told_as_its_replay_tells_that_seat(jollycat, typing, tmp_path):
    typing(*["t", "d", "k"] * 200)
    played = jollycat(*PLAY, "--tokens", 2, "--out", tmp_path / "game.json")
    assert played.status == 0 and " won after " in played.out
    told = jollycat("replay", tmp_path / "game.json", "--seat", 0).out
    assert all(line in played.out for line in told.splitlines())


def test_a_typo_asks_again_and_the_end_of_input_leaves(jollycat, typing):
    typing("kep", "", "?", " KEEP ")
    played = jollycat(*PLAY, "--hint", "keep")
    assert played.status == 0
    assert played.out.count("Type k to keep") == 2
    for words in ["Hint: keep would keep (100%)", "You kept.", "You left the game."]:
        assert words in played.out


def test_a_person_is_told_the_rules_that_are_played(jollycat, typing):
    typing()
    told = " ".join(jollycat("play", "--vs", "keep", "--rules", "le_her").out.split())
    assert "A dealer who ties for it does not pay" in told and "keeps the old card" in told


def test_ctrl_c_saves_the_unfinished_game(jollycat, monkeypatch, tmp_path):
    answers = ["k", "k"]

    def press(prompt):
        if not answers:
            raise KeyboardInterrupt
        return answers.pop()

    monkeypatch.setattr("builtins.input", press)
    assert jollycat(*PLAY, "--out", tmp_path / "game.json").status == 130
    replay = read_replay(tmp_path / "game.json")
    assert (replay.result.outcome, len(replay.rounds)) == ("unfinished", 3)


def test_a_game_does_not_replace_a_file_unasked(jollycat, typing, tmp_path):
    (path := tmp_path / "game.json").write_text("mine")
    assert "--overwrite" in jollycat(*PLAY, "--out", path).mistake
    typing("q")
    assert jollycat(*PLAY, "--out", path, "--overwrite").status == 0
    assert read_replay(path).names == ("You", "random", "careful:4", "random")


def test_the_table_grows_to_seat_every_opponent(jollycat, typing):
    typing()
    assert "keep #5" in jollycat("play", "--seed", 0, "--vs", *["keep"] * 5).out
    assert "too many" in jollycat("play", "--players", 4, "--vs", *["keep"] * 4).mistake


@pytest.mark.parametrize("viewer, same", [(3, True), (1, False), (None, False)])
def test_a_seat_is_told_no_hidden_card(viewer, same):
    def told(deck):
        game = Game(check_options(4, "jolly_cat", "win", "raise", 10))
        game.reset(0, {"dealer": 3, "decks": [deck]})
        lines = list(narrate(game, "abcd", viewer))
        for action in (1, 1, 0):
            game.play(action)
            lines += narrate(game, "abcd", viewer)
        return lines

    assert (told([1, 2, 3, 4, 5]) == told([0, 5, 1, 4, 9])) == same
