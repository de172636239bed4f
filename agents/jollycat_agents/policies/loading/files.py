"""Our policy files: safetensors, with one JSON object as metadata. See docs/formats.md."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors.numpy
from numpy.typing import NDArray

from jollycat_agents import storage
from jollycat_agents.migrations import policy_files
from jollycat_agents.policies.network import Layer, Network, Scaling
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules, check_players, from_mapping

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from jollycat_agents.policies.built_in.adaptive import Adaptive
    from jollycat_agents.policies.built_in.lookup import Lookup

FORMAT, VERSION = "jollycat-policy", 2
SUFFIX = ".safetensors"
MAX_FILE_BYTES = 512 * 2**20
# The library writes metadata keys in random order; with just one, equal policies are equal files.
_KEY = "jollycat"

Tensors = dict[str, NDArray[Any]]


def write_tensors(path: Path, tensors: Tensors, header: dict[str, Any]) -> None:
    contiguous = {name: tensor.copy(order="C") for name, tensor in tensors.items()}
    storage.write_atomically(path, safetensors.numpy.save(contiguous, {_KEY: json.dumps(header)}))


def read_tensors(path: Path) -> tuple[Tensors, dict[str, Any]]:
    data = checks.read_bytes(path, MAX_FILE_BYTES)
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise UsageError(f"it is damaged, or is no safetensors file of ours ({error})") from None
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    metadata = header.get("__metadata__") or {}
    if _KEY not in metadata:
        raise UsageError("it has no Jolly Cat metadata; write such files with save_policy")
    return tensors, storage.parse_json(metadata[_KEY])


def write_policy(path: Path, policy: Network | Lookup | Adaptive, **notes: Any) -> None:
    """`notes` say where the policy came from. They never affect its play."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "observation_version": layout.VERSION,
        "rules": asdict(policy.rules),
        "notes": notes,
    }
    tensors: Tensors = {}
    if isinstance(policy, Network):
        header |= {"kind": "network", "activation": policy.activation}
        header |= {name: getattr(policy, name) for name in ("on_illegal", "greedy", "history")}
        tensors |= _layer_tensors(policy.layers)
        if policy.scaling:
            tensors |= {f"input.{name}": array for name, array in vars(policy.scaling).items()}
    elif is_adaptive(policy):
        header["kind"] = "adaptive"
        tensors |= _layer_tensors(policy.layers) | {"habits": policy.habits}
    else:
        header |= {"kind": "table", "players": policy.only_for_players}
        tensors |= policy.tensors()
    write_tensors(path, tensors, header | {"crc32": _checksum(tensors)})


def is_adaptive(policy: object) -> TypeIs[Adaptive]:
    from jollycat_agents.policies.built_in.adaptive import Adaptive  # loads Numba

    return isinstance(policy, Adaptive)


def _layer_tensors(layers: Sequence[Layer]) -> Tensors:
    return {
        f"{depth}.{name}": array
        for depth, layer in enumerate(layers)
        for name, array in zip(("weight", "bias"), layer, strict=True)
    }


def _layers(tensors: Tensors, others: int) -> list[Layer]:
    depths = range((len(tensors) - others + 1) // 2)
    return [(tensors[f"{depth}.weight"], tensors[f"{depth}.bias"]) for depth in depths]


def read_policy(path: Path) -> Network | Lookup | Adaptive:
    tensors, header = read_tensors(path)
    header["version"] = storage.check_format(header, FORMAT, VERSION)
    header = policy_files.upgraded(header, tensors)
    if header.get("observation_version") != layout.VERSION:
        raise UsageError(
            f"it was made for observation version {checks.brief(header.get('observation_version'))}"
            f", not {layout.VERSION}"
        )
    rules = from_mapping(header.get("rules"))
    readers: dict[str, Callable[..., Network | Lookup | Adaptive]]
    readers = {"network": _network, "table": _lookup, "adaptive": _adaptive}
    kind = checks.one_of("its kind", header.get("kind"), readers)
    try:
        policy = readers[kind](rules, tensors, header)
    except KeyError as error:
        raise UsageError(f"it lacks the tensor {error}") from None
    if "crc32" in header and header["crc32"] != _checksum(tensors):
        raise UsageError("it is damaged: its weights do not match their checksum")
    return policy


def _network(rules: Rules, tensors: Tensors, header: dict[str, Any]) -> Network:
    inputs = [name for name in tensors if name.startswith("input.")]
    layers, activation = _layers(tensors, len(inputs)), header.get("activation", "")
    scaling = Scaling(*(tensors[f"input.{f.name}"] for f in fields(Scaling))) if inputs else None
    on_illegal, greedy = header.get("on_illegal", ""), header.get("greedy", False)
    history = header.get("history", False)
    network = Network(rules, layers, activation, on_illegal, greedy, scaling, history)
    network.trained_at = _trained_at(header)
    return network


def _trained_at(header: dict[str, Any]) -> tuple[int, ...]:
    """The table sizes that a run noted in its policy's file."""
    notes = header.get("notes")
    sizes = notes.get("players", "") if isinstance(notes, dict) else ""
    return tuple(int(size) for size in str(sizes).split(",") if size.isdecimal())


def _lookup(rules: Rules, tensors: Tensors, header: dict[str, Any]) -> Lookup:
    from jollycat_agents.policies.built_in.lookup import Lookup  # loads Numba

    players = check_players(rules, header.get("players"), "its table size")
    return Lookup.from_tensors(rules, players, tensors)


def _adaptive(rules: Rules, tensors: Tensors, header: dict[str, Any]) -> Adaptive:
    from jollycat_agents.policies.built_in.adaptive import Adaptive  # loads Numba

    return Adaptive(rules, _layers(tensors, 1), tensors["habits"])


def _checksum(tensors: Tensors) -> int:
    """Safetensors has none, and a changed weight would otherwise load as another policy."""
    return zlib.crc32(b"".join(tensors[name].tobytes() for name in sorted(tensors)))
