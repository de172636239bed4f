import copy
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from jollycat_agents import UsageError, load_policy, save_policy
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.network import Network
from jollycat_env import layout
from jollycat_env.rules import Rules

SAMPLE = Path(__file__).parents[1] / "samples" / "policy_network_v1.safetensors"
ROWS = np.linspace(0, 1, 2 * layout.size(Rules()), dtype=np.float32).reshape(2, -1)
MASKS = np.int8([[1, 1, 0], [1, 0, 1]])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "policy.safetensors"


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_saved_network_plays_the_same_from_its_file_and_its_folder(path, situations, activation):
    layers = [(np.asfortranarray(matrix), bias) for matrix, bias in load_policy(SAMPLE).layers]
    network = Network(Rules(), layers, activation)
    files.write_policy(path, network, steps=3)
    for spec in (path, path.parent):
        played = load_policy(spec).probabilities(*situations())
        np.testing.assert_allclose(played, network.probabilities(*situations()), atol=1e-6)


def test_a_network_row_does_not_depend_on_its_batch(situations):
    policy, (rows, masks) = load_policy(SAMPLE), situations(steps=300)
    part = policy.probabilities(rows[-7:], masks[-7:])
    np.testing.assert_allclose(policy.probabilities(rows, masks)[-7:], part, atol=1e-6)


def test_a_version_1_file_still_plays_as_it_did():
    expected = [[0.55811, 0.44189, 0.0], [0.680282, 0.0, 0.319718]]
    np.testing.assert_allclose(load_policy(SAMPLE).probabilities(ROWS, MASKS), expected, atol=1e-5)


def test_a_saved_run_keeps_the_table_sizes_that_it_was_trained_at(path, tmp_path):
    files.write_policy(path, load_policy(SAMPLE), players="6,7")
    assert load_policy(save_policy(tmp_path, tmp_path / "copy.safetensors")).trained_at == (6, 7)


def test_a_file_for_other_rules_is_refused():
    with pytest.raises(ValueError, match=r"made for other rules: .*block_from = 6, not 12"):
        load_policy(SAMPLE, rules="cuckoo")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "format version 3; upgrade"),
        ({"format": "other"}, "not a jollycat-policy file"),
        ({"observation_version": 1}, "observation version 1"),
        ({"activation": "gelu"}, "activation"),
        ({"kind": "tree"}, "kind"),
        ({"rules": {"tokns": 3}}, "did you mean tokens"),
    ],
)
def test_wrong_metadata_names_its_cause(path, change, cause):
    tensors, header = files.read_tensors(SAMPLE)
    files.write_tensors(path, tensors, header | change)
    with pytest.raises(ValueError, match=cause):
        load_policy(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"1.bias": np.float32([0, np.nan, 0])}, "not finite"),
        ({"1.bias": np.zeros(3)}, "float32"),
        ({"1.bias": np.zeros(4, np.float32)}, "layer 1 should take"),
        ({"1.bias": np.zeros(3, np.float32)}, "checksum"),
        ({"extra": np.zeros(1)}, "lacks the tensor"),
    ],
)
def test_wrong_weights_name_their_cause(path, change, cause):
    tensors, header = files.read_tensors(SAMPLE)
    files.write_tensors(path, tensors | change, header)
    with pytest.raises(ValueError, match=cause):
        load_policy(path)


def test_a_strangers_safetensors_file_is_refused(path):
    safetensors.numpy.save_file({"weight": np.zeros(1)}, path)
    with pytest.raises(ValueError, match="no Jolly Cat metadata"):
        load_policy(path)


def test_a_file_cut_short_is_refused(path):
    data = SAMPLE.read_bytes()
    for length in [0, 4, *range(8, len(data), 37), len(data) - 1]:
        path.write_bytes(data[:length])
        with pytest.raises(ValueError, match="damaged"):
            load_policy(path)


def test_a_changed_byte_is_refused_or_changes_nothing(path):
    rng, expected = random.Random(0), load_policy(SAMPLE).probabilities(ROWS, MASKS)
    for _ in range(1000):
        data = bytearray(SAMPLE.read_bytes())
        data[rng.randrange(len(data))] = rng.choice([rng.randrange(256), *b"0189"])
        path.write_bytes(data)
        with suppress(UsageError):
            assert np.array_equal(load_policy(path).probabilities(ROWS, MASKS), expected)


def test_any_value_in_the_metadata_gives_a_policy_or_a_message(path):
    tensors, header = files.read_tensors(SAMPLE)
    for key in [*header, *header["rules"]]:
        for value in (None, True, -1, 10**30, 0.5, float("nan"), "", [], [[]], {}, {"a": 1}):
            changed = copy.deepcopy(header)
            (changed if key in header else changed["rules"])[key] = value
            files.write_tensors(path, tensors, changed)
            with suppress(UsageError):
                load_policy(path)
