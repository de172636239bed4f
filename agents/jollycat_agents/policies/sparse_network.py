"""A small ReLU network's forward pass, which skips the zeros.

Three quarters of an observation's features are 0, and so are as many of a trained layer's outputs.
Adding up only the weights of the others is three times as fast as BLAS's full product. It starts no
threads, and a row's result does not depend on the rows beside it.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from jollycat_env.arrays import Array
from jollycat_env.kernel.compiled import compiled

_BLOCK = 32  # outputs whose sums stay in the processor's registers together
_ROWS_TOGETHER = 64  # these pass one layer while its weights are in the processor's cache
_LINE = 64  # bytes in a line of its cache
_FUSED = ("contract",)  # lets a product and a sum be one instruction


class SparseNetwork:
    def __init__(self, layers: Sequence[tuple[Array, Array]]) -> None:
        """Each layer is a matrix of shape (outputs, inputs), and a bias."""
        self._sizes = sizes = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
        width = -(-sizes[1:].max() // _BLOCK) * _BLOCK
        self._weights = _aligned_zeros(len(layers), sizes.max() + 1, width)
        for padded, (matrix, bias) in zip(self._weights, layers, strict=True):
            padded[: matrix.shape[1], : len(bias)], padded[-1, : len(bias)] = matrix.T, bias

    def __call__(self, rows: Array) -> Array:
        rows, (_, most_inputs, width) = np.require(rows, np.float32, "CAW"), self._weights.shape
        outputs = np.empty((len(rows), self._sizes[-1]), np.float32)
        room = np.empty((2, _ROWS_TOGETHER, width), np.float32), np.empty(most_inputs, np.uint32)
        _run(self._weights, self._sizes, rows, outputs, *room)
        return outputs


def _aligned_zeros(*shape: int) -> Array:
    """They begin a line of the cache, so that no block straddles more lines than it must."""
    room = np.zeros(math.prod(shape) + _LINE, np.float32)
    return room[-room.ctypes.data % _LINE // room.itemsize :][: math.prod(shape)].reshape(shape)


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
                inputs, count = values[offset + row], np.uint64(0)
                for place in range(sizes[depth]):
                    places[count] = place
                    count += np.uint64(inputs[place] != 0)
                for first in range(0, sizes[depth + 1], _BLOCK):
                    _add_block(layer, inputs, places, results[row], count, first, floor)
            values, offset = results, 0
        for row in range(together):
            for output in range(outputs.shape[1]):
                outputs[start + row, output] = values[row, output]


@intrinsic  # type: ignore[untyped-decorator]
def _add_block(
    _: Any, layer: Any, inputs: Any, places: Any, outputs: Any, count: Any, first: Any, floor: Any
) -> Any:
    """In LLVM's vectors, since Numba would keep the sums in memory, at half the speed:

    block = slice(first, first + _BLOCK)
    total = layer[-1, block] + sum(inputs[place] * layer[place, block] for place in places[:count])
    outputs[block] = maximum(total, floor)
    """
    vector, lane = ir.VectorType(ir.FloatType(), _BLOCK), ir.IntType(32)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *arrays, count, first, floor = arguments
        layer, inputs, places, outputs = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arrays, strict=False)
        )
        rows, width = cgutils.unpack_tuple(builder, layer.shape)

        def block_at(array: Any, row: Any) -> Any:
            start = builder.gep(array.data, [builder.add(builder.mul(row, width), first)])
            return builder.bitcast(start, vector.as_pointer())

        def in_each_lane(number: Any) -> Any:
            one = builder.insert_element(vector(None), number, lane(0))
            return builder.shuffle_vector(one, one, ir.VectorType(lane, _BLOCK)(None))

        bias = builder.load(block_at(layer, builder.sub(rows, rows.type(1))), align=4)
        sums = cgutils.alloca_once_value(builder, bias)
        with cgutils.for_range(builder, count) as loop:
            place = builder.zext(builder.load(builder.gep(places.data, [loop.index])), rows.type)
            value = in_each_lane(builder.load(builder.gep(inputs.data, [place])))
            term = builder.fmul(value, builder.load(block_at(layer, place), align=4), flags=_FUSED)
            builder.store(builder.fadd(builder.load(sums), term, flags=_FUSED), sums)
        total, floor = builder.load(sums), in_each_lane(floor)
        kept = builder.select(builder.fcmp_ordered("<", total, floor), floor, total)  # NaN stays
        builder.store(kept, block_at(outputs, rows.type(0)), align=4)

    return types.none(layer, inputs, places, outputs, types.intp, types.intp, floor), build
