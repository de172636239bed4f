"""Stable-Baselines3 archives as networks, read without running the pickles in them.

An archive holds `data`, a JSON object in which each pickled value also has a readable summary, and
`policy.pth`, the weights. The summaries tell what kind of model it is, and the shapes its layers.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jollycat_agents import extras, storage
from jollycat_agents.policies.network import Network, Weights
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

SUFFIX = ".zip"
MAX_FILE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20  # for each part that is read

_POLICY_MODULES = ("stable_baselines3.common.policies", "sb3_contrib.common.maskable.policies")
_FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_TANH, _RELU = (f"<class 'torch.nn.modules.activation.{name}'>" for name in ("Tanh", "ReLU"))
_ACTOR = "mlp_extractor.policy_net"
_TENSOR = re.compile(r"(mlp_extractor\.(policy|value)_net\.\d+|(action|value)_net)\.(weight|bias)")


def read_archive(path: Path, rules: Rules) -> Network:
    content = checks.read_bytes(path, MAX_FILE_BYTES)
    data = storage.parse_json(_unpack(content, "data").decode(errors="replace"))
    _check_model(data, rules)
    activation = _activation(_section(data, "policy_kwargs"))
    tensors = _read_weights(_unpack(content, "policy.pth"))
    # The actor is a Sequential in which every other module is an activation.
    depth = sum(name.startswith(_ACTOR) for name in tensors) // 2
    names = [*(f"{_ACTOR}.{2 * number}" for number in range(depth)), "action_net"]
    try:
        layers = [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]
    except KeyError as error:
        raise _unsupported(f"it lacks the tensor {error}") from None
    return Network(rules, layers, activation)


def _unsupported(reason: str) -> UsageError:
    return UsageError(
        f"{reason}. Only PPO and MaskablePPO with the plain MlpPolicy are read without running "
        "their code. If you trust the file, wrap it in an agent.py, such as "
        "`policy = jollycat_agents.torch_policy(PPO.load(FILE))`, or in a policy class"
    )


def _section(data: dict[str, Any], key: str) -> dict[str, Any]:
    section = data.get(key)
    if not isinstance(section, dict):
        raise UsageError(f"it is no Stable-Baselines3 model: its data has no {key}")
    return section


def _check_model(data: dict[str, Any], rules: Rules) -> None:
    home = _section(data, "policy_class").get("__module__")
    if "clip_range" not in data or "n_epochs" not in data:
        raise _unsupported("it was trained by another algorithm than PPO")
    if home not in _POLICY_MODULES:
        raise _unsupported(f"its policy class comes from {checks.brief(home)}")
    shape, size = _section(data, "observation_space").get("_shape"), layout.size(rules)
    if shape != [size]:
        raise _unsupported(
            f"its observation has shape {checks.brief(shape)}, and that of these rules [{size}]"
        )
    if _section(data, "action_space").get("n") not in (3, "3"):
        raise _unsupported("its actions are not the game's three")
    if data.get("_last_original_obs") is not None:
        raise _unsupported("it was trained under VecNormalize, whose statistics it does not hold")


def _activation(arguments: dict[str, Any]) -> str:
    if (extractor := arguments.get("features_extractor_class", _FLATTEN)) != _FLATTEN:
        raise _unsupported(f"it has the feature extractor {checks.brief(extractor)}")
    if (activation := arguments.get("activation_fn", _TANH)) not in (_TANH, _RELU):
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
        if not _TENSOR.fullmatch(name):
            raise _unsupported(f"it has the tensor {checks.brief(name)}")
        if tensor.dtype != torch.float32 or tensor.layout != torch.strided or not tensor.is_cpu:
            raise _unsupported(f"its tensor {checks.brief(name)} is not a plain float32 array")
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
