import json
import random
import re
import shutil

import pytest

from jollycat_agents import UsageError, solve, train
from jollycat_agents.policies.loading import files
from tests.hard_use.runs import Killed, arguments, failing_at
from tests.hard_use.stored_work import result

pytestmark = pytest.mark.usefixtures("quick_saves")

ODD = [None, True, -1, 0, 3, 0.5, 10**400, float("nan"), "", "x", "\0", [], [8], [[1]], {"a": 1}]


def damaged(data, count):
    """Bytes changed, cut off, left out or put in; half of them where a header would be."""
    chance = random.Random(0)
    for _ in range(count):
        at = chance.randrange(chance.choice([len(data), min(len(data), 6000)]))
        byte = bytes([chance.choice([*b'019IFU",[{ ', chance.randrange(256)])])
        tails = [
            byte + data[at + 1 :],
            byte + data[at + 1 :],
            b"",
            data[at + 1 :],
            byte + data[at:],
        ]
        yield data[:at] + chance.choice(tails)


@pytest.fixture
def resumed(tmp_path, jollycat):
    """Go on with a copy of a run in which one file is changed. Gives None if that is refused."""
    jollycat(*arguments("train", tmp_path / "run"))

    def resume(name, content):
        folder = shutil.copytree(tmp_path / "run", tmp_path / "copy")
        try:
            (folder / name).write_bytes(content)
            train(folder, resume=True, steps=96)
            return result(folder)
        except UsageError as error:
            assert str(folder) in str(error) or re.match("agent |device ", str(error))
            assert "\n" not in str(error)
            return None
        finally:
            shutil.rmtree(folder)

    return resume


def test_damaged_settings_give_a_run_or_a_clear_error(tmp_path, resumed):
    data, chance = (tmp_path / "run" / "settings.json").read_bytes(), random.Random(0)
    for content in damaged(data, 60):
        resumed("settings.json", content)
    stored = json.loads(data)
    for key in stored["settings"]:
        others = {name: value for name, value in stored["settings"].items() if name != key}
        assert not resumed("settings.json", json.dumps(stored | {"settings": others}).encode())
        for value in chance.sample(ODD, 5):
            changed = stored | {"settings": others | {key: value}}
            resumed("settings.json", json.dumps(changed).encode())
    for value in ODD:
        assert not resumed("settings.json", json.dumps(stored | {"settings": value}).encode())


@pytest.mark.parametrize("change", [{"hidden": [8]}, {"hidden": [8, 8, 8]}, {"tables": 4}])
def test_settings_that_do_not_fit_the_saved_state_are_refused(tmp_path, resumed, change):
    stored = json.loads((tmp_path / "run" / "settings.json").read_text())
    stored["settings"] |= change
    assert not resumed("settings.json", json.dumps(stored).encode())


def test_a_damaged_resume_file_is_refused_or_changes_nothing(tmp_path, resumed):
    name = "resume.safetensors"
    data, chance = (tmp_path / "run" / name).read_bytes(), random.Random(0)
    expected = resumed(name, data)
    assert expected
    for content in damaged(data, 60):
        assert resumed(name, content) in (None, expected)
    for old, new in ((b'"F32"', b'"I32"'), (b'"I64"', b'"F64"'), (b'"I64"', b'"U64"')):
        places = [match.start() for match in re.finditer(old, data)]
        for at in chance.sample(places, 6):
            assert resumed(name, data[:at] + new + data[at + len(old) :]) in (None, expected)


def test_a_damaged_solve_checkpoint_is_refused(tmp_path, monkeypatch):
    request = {"out": tmp_path / "a.safetensors", "rules": "le_her", "iterations": 2}
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(files, "write_policy", failing_at(0, None, Killed))
        solve(**request)
    (path,) = tmp_path.glob("*.solving/search-*")
    data = path.read_bytes()
    for content in {*damaged(data, 60), b"", data + b"\0"} - {data}:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"{path.name} is damaged"):
            solve(**request)
    path.unlink()
    path.mkdir()
    with pytest.raises(ValueError, match=f"{path.name} is not a file"):
        solve(**request)
