"""Stable-Baselines3 archives as networks, read without running the pickles in them.

An archive holds `data`, a JSON object in which each pickled value also has a readable summary, and
`policy.pth`, the weights. The summaries tell what kind of model it is, and the shapes its layers.
"""

import base64
import io
import os
import pickletools
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents import extras, storage
from jollycat_agents.policies.loading import sb3_signs
from jollycat_agents.policies.lstm import Cell, Lstm
from jollycat_agents.policies.network import Layer, Network, Weights, mean_of_quantiles
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

SUFFIX = ".zip"
MAX_FILE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20  # for each part that is read

_FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_TANH, _RELU = (f"<class 'torch.nn.modules.activation.{name}'>" for name in ("Tanh", "ReLU"))


@dataclass(frozen=True)
class _Family:
    """How one of the libraries' policy classes is laid out, and how it plays."""

    body: str  # a Sequential in which every other module is an activation
    head: tuple[str, ...]  # the layers that follow it
    idle: tuple[str, ...]  # the parts that only training uses
    activation: str  # where the archive names none
    on_illegal: str = "keep"
    greedy: bool = True


_ACTOR = ("mlp_extractor.policy_net", ("action_net",), ("mlp_extractor.value_net.", "value_net."))
_RECURRENT = "sb3_contrib.common.recurrent.policies"
_FAMILIES = {
    "stable_baselines3.common.policies": _Family(*_ACTOR, _TANH, greedy=False),
    "sb3_contrib.common.maskable.policies": _Family(*_ACTOR, _TANH, "mask", greedy=False),
    _RECURRENT: _Family(*_ACTOR[:2], (*_ACTOR[2], "lstm_critic.", "critic."), _TANH, greedy=False),
    "stable_baselines3.dqn.policies": _Family("q_net.q_net", (), ("q_net_target.",), _RELU),
    "sb3_contrib.qrdqn.policies": _Family(
        "quantile_net.quantile_net", (), ("quantile_net_target.",), _RELU
    ),
    "sb3_contrib.ars.policies": _Family("action_net", (), (), _RELU),
}


def is_archive(path: Path) -> bool:
    """By its content, since `save("ppo_lr0.001")` adds no suffix to such a name."""
    if not os.path.isfile(path):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return {"data", "policy.pth"} <= set(archive.namelist())
    except Exception:  # as in `_opened`
        return False


def read_archive(path: Path, rules: Rules) -> Network | Lstm:
    content = checks.read_bytes(path, MAX_FILE_BYTES)
    data = storage.parse_json(_unpack(content, "data").decode(errors="replace"))
    home = str(_section(data, "policy_class").get("__module__"))
    history = sb3_signs.has_history(_section(data, "observation_space").get("_shape"), rules)
    _check_training(data, layout.size(rules, history))
    if home not in _FAMILIES:
        raise _unsupported(f"its policy class comes from {checks.brief(home)}")
    family, arguments = _FAMILIES[home], _section(data, "policy_kwargs")
    activation = _activation(arguments, family.activation)
    tensors = _read_weights(_unpack(content, "policy.pth"))
    if home == _RECURRENT:
        cells = _take_cells(tensors, arguments.get("lstm_kwargs") or {})
        return Lstm(rules, cells, _layers(tensors, family), activation, history)
    layers = _layers(tensors, family)
    return Network(rules, layers, activation, family.on_illegal, family.greedy, history=history)


def _take_cells(tensors: dict[str, Weights], options: Any) -> list[Cell]:
    """Take the actor's LSTM out of the tensors. Dropout is off while a model plays."""
    if not isinstance(options, dict) or options.keys() - {"dropout", "bias"}:
        raise _unsupported(f"its LSTM has the options {checks.brief(options)}")
    cells: list[Cell] = []
    while f"lstm_actor.weight_ih_l{len(cells)}" in tensors:
        name = f"lstm_actor.{{}}_l{len(cells)}"
        try:
            matrices = [tensors.pop(name.format(part)) for part in ("weight_ih", "weight_hh")]
            bias = np.zeros(matrices[0].shape[:1], np.float32)
            for part in ("bias_ih", "bias_hh") if options.get("bias", True) else ():
                bias += tensors.pop(name.format(part)).reshape(bias.shape)
        except (KeyError, ValueError):
            raise _unsupported(f"layer {len(cells)} of its LSTM is incomplete") from None
        cells.append(Cell(matrices[0], matrices[1], bias))
    return cells


def _layers(tensors: dict[str, Weights], family: _Family) -> list[Layer]:
    used = {name: tensor for name, tensor in tensors.items() if not name.startswith(family.idle)}
    depth = sum(name.startswith(family.body) and name.endswith(".weight") for name in used)
    layers = []
    for name in [*(f"{family.body}.{2 * number}" for number in range(depth)), *family.head]:
        if f"{name}.weight" not in used:
            raise _unsupported(f"it lacks the tensor {name}.weight")
        matrix = used.pop(f"{name}.weight")
        if f"{name}.bias" not in used and family.idle:  # only ARS has layers without
            raise _unsupported(f"it lacks the tensor {name}.bias")
        layers.append((matrix, used.pop(f"{name}.bias", np.zeros(matrix.shape[:1], np.float32))))
    if used:
        raise _unsupported(f"it has the tensor {checks.brief(min(used))}")
    if layers and "quantile" in family.body:
        layers[-1] = mean_of_quantiles(layers[-1])
    return layers


def _unsupported(reason: str) -> UsageError:
    return UsageError(
        f"{reason}. Only the plain MlpPolicy and MlpLstmPolicy are read without running code. "
        "If you trust the file, load it in an agent.py: "
        "`policy = jollycat_agents.torch_policy(PPO.load(FILE))`, "
        "with its own algorithm in place of PPO"
    )


def _section(data: dict[str, Any], key: str) -> dict[str, Any]:
    section = data.get(key)
    if not isinstance(section, dict):
        raise UsageError(f"it is no Stable-Baselines3 model: its data has no {key}")
    return section


def _check_training(data: dict[str, Any], size: int) -> None:
    space, actions = _section(data, "observation_space"), _section(data, "action_space")
    count = actions.get("n") if actions.get("start", 0) in (0, "0") else None
    sb3_signs.check_actions(count)
    try:
        low, high = (_bound(space, end, size) for end in ("low", "high"))
        last, original = (_rows(data.get(key), size) for key in ("_last_obs", "_last_original_obs"))
    except (AttributeError, LookupError, TypeError, ValueError):
        raise _unsupported("its record of its observations cannot be read") from None
    sb3_signs.check_observations(low, high, last, original, off_policy="buffer_size" in data)


def _values(entry: Any) -> list[Any]:
    """The values in a pickle. Its instructions are listed, and none is carried out."""
    return [value for _, value, _ in pickletools.genops(base64.b64decode(entry[":serialized:"]))]


def _bound(space: dict[str, Any], end: str, size: int) -> NDArray[Any]:
    """From the pickle, since the summary is as NumPy's print options cut it."""
    values = _values(space)
    later = values[values.index(end) :]
    arrays = [v for v in later if isinstance(v, bytes | bytearray) and len(v) >= size]
    return np.frombuffer(arrays[0], space["dtype"], size).astype(float)


def _rows(entry: Any, size: int) -> NDArray[Any] | None:
    if entry is None:
        return None
    values = _values(entry)
    kinds = [v for v in values if isinstance(v, str) and re.fullmatch(r"[fiub][1248]", v)]
    content = max((v for v in values if isinstance(v, bytes | bytearray)), key=len)
    return np.frombuffer(content, f"<{kinds[0]}").reshape(-1, size)


def _activation(arguments: dict[str, Any], default: str) -> str:
    if (extractor := arguments.get("features_extractor_class", _FLATTEN)) != _FLATTEN:
        raise _unsupported(f"it has the feature extractor {checks.brief(extractor)}")
    if (activation := arguments.get("activation_fn", default)) not in (_TANH, _RELU):
        raise _unsupported(f"its activation is {checks.brief(activation)}, not ReLU or Tanh")
    return "tanh" if activation == _TANH else "relu"


@contextmanager
def _opened(content: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield archive
    except Exception as error:  # zipfile and its codecs have many, and damage can raise them all
        reason = " ".join(str(error)[:200].split())
        raise UsageError(f"it cannot be read as a Stable-Baselines3 archive: {reason}") from None


def _check_parts(parts: list[zipfile.ZipInfo]) -> None:
    if (size := sum(part.file_size for part in parts)) > MAX_UNPACKED_BYTES:
        raise UsageError(f"it unpacks to {size:,} bytes; the most is {MAX_UNPACKED_BYTES:,}")
    # zipfile unpacks the other methods whole, whatever size the archive declares.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise UsageError("it is compressed by another method than deflate")


def _unpack(content: bytes, name: str) -> bytes:
    with _opened(content) as archive:
        part = archive.getinfo(name)
        _check_parts([part])
        with archive.open(part) as file:
            return file.read(part.file_size)


def _read_weights(content: bytes) -> dict[str, Weights]:
    with _opened(content) as archive:  # torch's file is an archive too
        _check_parts(archive.infolist())
    if find_spec("torch") is None:
        extras.require("train", "reading a Stable-Baselines3 model")
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            state = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
        tensors = {str(name): torch.Tensor.detach(value) for name, value in state.items()}
    except Exception:  # torch's own message advises turning the protection off
        raise UsageError("its policy.pth is damaged, or holds something besides weights") from None
    # A tensor may repeat a few stored values any number of times.
    if sum(tensor.numel() for tensor in tensors.values()) > len(content):
        raise UsageError("its policy.pth is damaged: its tensors are larger than it is")
    for name, tensor in tensors.items():
        if tensor.dtype != torch.float32 or tensor.layout != torch.strided or not tensor.is_cpu:
            raise _unsupported(f"its tensor {checks.brief(name)} is not a plain float32 array")
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
