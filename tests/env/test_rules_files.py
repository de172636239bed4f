import contextlib
import random
from pathlib import Path

import pytest

import jollycat_env
from jollycat_env import Rules, UsageError

SAMPLE = Path(__file__).parents[1] / "samples" / "rules_v1.toml"
TEXT = SAMPLE.read_text()
HOUSE = Rules(
    copies=[2, 4, 4, 4, 4, 4, 4, 3],
    tokens=3,
    block_from=5,
    draw_blocked=True,
    ties="dealer_wins",
    jolly_pair="next_lowest_pays",
    min_players=3,
    max_players=8,
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "règles de la maison.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Rules.load(str(path))

    return load


def test_the_sample_of_version_1_still_loads():
    assert Rules.load(SAMPLE) == HOUSE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("case", [str, str.upper])
def test_encoding_line_ending_and_letter_case_do_not_matter(load, encoding, ending, case):
    assert load(case("# Règles\n" + TEXT).replace("\n", ending).encode(encoding)) == HOUSE


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\t"])
def test_any_kind_of_space_is_a_space(load, space):
    assert load(TEXT.replace(" ", space)) == HOUSE


def test_only_comments_and_spaces_may_be_in_a_code_page(load):
    assert load(("# Лиса\n" + TEXT.replace(" ", "\u00a0")).encode("cp1251")) == HOUSE
    with pytest.raises(ValueError, match="save it as UTF-8"):
        load("tokens = 3½".encode("cp1252"))


def test_what_a_file_leaves_out_comes_from_jolly_cat(load):
    assert load("tokens = 5") == Rules() == Rules.load("Jolly-Cat")
    assert load("tokens = 2") == Rules(tokens=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tokns = 3", "did you mean tokens"),
        ("zzz = 3", "the keys are copies"),
        ("tokens = 0", "tokens must be"),
        ("tokens = 101", "tokens must be"),
        ("tokens = true", "tokens must be"),
        ("tokens = 3\nTOKENS = 4", "TOKENS"),
        ("block_from = 12", "block_from must be"),
        ("draw_blocked = 1", "draw_blocked must be"),
        ('ties = "all_pays"', "ties .*did you mean all_pay"),
        ("jolly_pair = off", "jolly_pair"),
        ("copies = 4", "copies must be a list"),
        ("copies = [1, 1]", "copies must add up"),
        ("copies = [1000, 1000]", "copies must add up"),
        (f"copies = {[1] * 65}", "copies has 65"),
        ("max_players = 11", "max_players must be"),
        ("min_players = 6\nmax_players = 5", "min_players .* above"),
        ("version = 2", "version"),
        pytest.param("copies = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 70_000, "the most is 65,536", id="large"),
    ],
)
def test_a_wrong_file_names_itself_and_the_cause(load, text, cause):
    with pytest.raises(ValueError, match=f"maison.toml: .*{cause}"):
        load(text)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(ValueError, match="neither a file nor a preset"):
        Rules.load(tmp_path / "none.toml")
    with pytest.raises(ValueError, match="not a file"):
        Rules.load(tmp_path)


def test_a_damaged_file_gives_rules_or_a_message(load):
    rng = random.Random(0)
    pieces = [b"", b"\0", b"\xff\xfe", b"\n", b"[", b"{a=1}", b'"', b"nan", b"-", b".", b"9" * 5000]
    for _ in range(600):
        data = bytearray(TEXT.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(6)] = rng.choice([*pieces, rng.randbytes(2)])
        with contextlib.suppress(UsageError):
            assert isinstance(load(bytes(data)), Rules)


@pytest.mark.parametrize("text", ["", "\n", "# tokens = 3\n", "version = 1\n"])
def test_a_file_that_sets_no_rule_is_refused(tmp_path, text):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(ValueError, match=r"rules\.toml: it sets no rule"):
        Rules.load(tmp_path / "rules.toml")


@pytest.mark.parametrize("name", ["cuckoo", "jolly_cat"])
def test_a_file_with_a_presets_name_is_refused_with_both_ways_out(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    preset = Rules.load(name)
    (tmp_path / name).write_text("tokens = 9")
    with pytest.raises(ValueError, match=f"./{name} for the file, or builtin:{name} for"):
        Rules.load(name)
    assert (Rules.load(f"./{name}").tokens, Rules.load(f"builtin:{name}")) == (9, preset)
    assert jollycat_env.env().rules == jollycat_env.BatchEnv(1).rules == Rules()
