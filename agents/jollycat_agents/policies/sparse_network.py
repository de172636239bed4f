"""A small ReLU network's forward pass, which skips the zeros.

Three quarters of an observation's features are 0, and so are as many of a trained layer's outputs.
Adding up only the weights of the others is about twice as fast as BLAS's full product. It starts no
threads, and a row's result does not depend on the rows beside it.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from jollycat_agents.vectors import at_least, load, nonzero_lanes, store
from jollycat_env.arrays import Array
from jollycat_env.kernel.compiled import compiled

_BLOCK = 32  # outputs whose sums stay in the processor's registers together
_ROWS_TOGETHER = 64  # these pass one layer while its weights are in the processor's cache
_LINE = 64  # bytes in a line of its cache
# For each byte, the places of its bits that are set, and their number.
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_PLACES, _COUNTS = np.argsort(-_BITS, kind="stable").astype(np.uint32), _BITS.sum(1, np.uint8)


class SparseNetwork:
    def __init__(self, layers: Sequence[tuple[Array, Array]]) -> None:
        """Each layer is a matrix of shape (outputs, inputs), and a bias."""
        self._sizes = sizes = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
        width = -(-sizes[1:].max() // _BLOCK) * _BLOCK
        self._weights = _aligned_zeros(len(layers), sizes.max() + 1, width)
        for padded, (matrix, bias) in zip(self._weights, layers, strict=True):
            padded[: matrix.shape[1], : len(bias)], padded[-1, : len(bias)] = matrix.T, bias

    def __call__(self, rows: Array) -> Array:
        rows = np.require(rows, np.float32, ["C", "ALIGNED", "WRITEABLE"])
        if rows.shape[1:] != (self._sizes[0],):
            raise ValueError(f"the network takes rows of {self._sizes[0]}, not {rows.shape}")
        _, most_inputs, width = self._weights.shape
        outputs = np.empty((len(rows), self._sizes[-1]), np.float32)
        room = np.empty((2, _ROWS_TOGETHER, width), np.float32), np.empty(most_inputs, np.uint32)
        _run(self._weights, self._sizes, rows, outputs, *room)
        return outputs


def _aligned_zeros(*shape: int) -> Array:
    """They begin a line of the cache, so that no block straddles more lines than it must."""
    room = np.zeros(math.prod(shape) + _LINE, np.float32)
    return room[-room.ctypes.data % _LINE // room.itemsize :][: math.prod(shape)].reshape(shape)


@compiled
def _list_nonzeros(inputs: Array, size: int, places: Array) -> Any:
    """Write their places, eight at a time, and give their number."""
    count = np.uint64(0)
    for start in range(0, size - 7, 8):
        lanes = nonzero_lanes(load(inputs, start, 8))
        store(places, count, start + load(_PLACES[lanes], 0, 8))
        count += _COUNTS[lanes]
    for place in range(size & ~7, size):
        places[count] = place
        count += np.uint64(inputs[place] != 0)
    return count


@compiled
def _run(
    weights: Array, sizes: Array, rows: Array, outputs: Array, hidden: Array, places: Array
) -> None:
    """`weights[layer]` has a row for each input, and the bias as its last."""
    for start in range(0, len(rows), _ROWS_TOGETHER):
        together, values, offset = min(len(rows) - start, _ROWS_TOGETHER), rows, start
        for depth in range(len(weights)):
            layer, results = weights[depth], hidden[depth & 1]
            floor = np.float32(0 if depth + 1 < len(weights) else -np.inf)
            for row in range(together):
                inputs = values[offset + row]
                count = _list_nonzeros(inputs, sizes[depth], places)
                for first in range(0, sizes[depth + 1], _BLOCK):
                    total = load(layer[-1], first, _BLOCK)
                    for index in range(count):
                        place = places[index]
                        total += inputs[place] * load(layer[place], first, _BLOCK)
                    store(results[row], first, at_least(total, floor))
            values, offset = results, 0
        for row in range(together):
            for output in range(outputs.shape[1]):
                outputs[start + row, output] = values[row, output]
