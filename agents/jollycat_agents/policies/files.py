"""Our policy files: safetensors, with one JSON object as metadata. See docs/agents.md."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from jollycat_agents import storage
from jollycat_agents.policies.network import Network
from jollycat_env import checks, layout
from jollycat_env.rules import from_mapping

FORMAT, VERSION = "jollycat-policy", 1
SUFFIX = ".safetensors"
MAX_FILE_BYTES = 512 * 2**20
# The library writes metadata keys in random order; with just one, equal policies are equal files.
_KEY = "jollycat"

Tensors = dict[str, NDArray[Any]]


def write_tensors(path: Path, tensors: Tensors, header: dict[str, Any]) -> None:
    packed = {name: tensor.copy(order="C") for name, tensor in tensors.items()}
    storage.write_atomically(path, safetensors.numpy.save(packed, {_KEY: json.dumps(header)}))


def read_tensors(path: Path) -> tuple[Tensors, dict[str, Any]]:
    data = checks.read_bytes(path, MAX_FILE_BYTES)
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise ValueError(f"it is damaged, or is no safetensors file of ours ({error})") from None
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    metadata = header.get("__metadata__") or {}
    if _KEY not in metadata:
        raise ValueError("it has no Jolly Cat metadata; write such files with save_policy")
    return tensors, storage.parse_json(metadata[_KEY])


def write_policy(path: Path, policy: Network, **notes: Any) -> None:
    """`notes` say where the policy came from. They never affect its play."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "observation_version": layout.VERSION,
        "rules": asdict(policy.rules),
        "kind": "network",
        "activation": policy.activation,
        "notes": notes,
    }
    tensors: Tensors = {}
    for depth, (matrix, bias) in enumerate(policy.layers):
        tensors |= {f"{depth}.weight": matrix, f"{depth}.bias": bias}
    write_tensors(path, tensors, header | {"crc32": _checksum(tensors)})


def read_policy(path: Path) -> Network:
    tensors, header = read_tensors(path)
    storage.check_format(header, FORMAT, VERSION)
    if header.get("observation_version") != layout.VERSION:
        raise ValueError(
            f"it was made for observation version {checks.brief(header.get('observation_version'))}"
            f", not {layout.VERSION}"
        )
    rules = from_mapping(header.get("rules"))
    checks.one_of("its kind", header.get("kind"), ["network"])
    try:
        depths = range((len(tensors) + 1) // 2)
        layers = [(tensors[f"{depth}.weight"], tensors[f"{depth}.bias"]) for depth in depths]
    except KeyError as error:
        raise ValueError(f"it lacks the tensor {error}") from None
    network = Network(rules, layers, header.get("activation", ""))
    if "crc32" in header and header["crc32"] != _checksum(tensors):
        raise ValueError("it is damaged: its weights do not match their checksum")
    return network


def _checksum(tensors: Tensors) -> int:
    """Safetensors has none, and a changed weight would otherwise load as another policy."""
    return zlib.crc32(b"".join(tensors[name].tobytes() for name in sorted(tensors)))
