"""Vectors of a fixed length, for compiled code. They take `+`, `-` and `*`, with numbers too.

Numba keeps a row of numbers in memory, and each loop over it starts by testing for overlaps. A
vector stays in the processor's registers, which makes short rows quicker to run and to compile.
Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_LANE = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, dtype: Any, length: int) -> None:
        self.dtype, self.length = dtype, length
        super().__init__(f"vector({dtype}, {length})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, kind.length))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def load(_: Any, row: Any, start: Any, length: Any) -> Any:
    """`row[start : start + length]`, of a contiguous row. The length is a constant."""
    kind = _Vector(row.dtype, length.literal_value)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, kind, row, *arguments[:2]), align=4)

    return kind(row, types.intp, length), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, row: Any, start: Any, vector: Any) -> Any:
    """`row[start : start + len(vector)] = vector`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, vector, row, *arguments[:2]), 4)

    return types.none(row, types.intp, vector), build


@intrinsic  # type: ignore[untyped-decorator]
def at_least(_: Any, vector: Any, floor: Any) -> Any:
    """Each number, or `floor` where that is more. NaN stays."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers, least = arguments[0], _as_vector(context, builder, vector, floor, arguments[1])
        return builder.select(builder.fcmp_ordered("<", numbers, least), least, numbers)

    return vector(vector, floor), build


@intrinsic  # type: ignore[untyped-decorator]
def nonzero_lanes(_: Any, vector: Any) -> Any:
    """A bit for each lane that is not 0."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("!=", arguments[0], arguments[0].type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.length)), ir.IntType(64))

    return types.uint64(vector), build


def _address(context: Any, builder: Any, vector: _Vector, kind: Any, row: Any, start: Any) -> Any:
    assert kind.ndim == 1 and kind.is_contig and kind.dtype == vector.dtype
    first = builder.gep(context.make_array(kind)(context, builder, row).data, [start])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _as_vector(context: Any, builder: Any, vector: _Vector, kind: Any, value: Any) -> Any:
    """A number goes into every lane."""
    if kind == vector:
        return value
    number = context.cast(builder, value, kind, vector.dtype)
    one = builder.insert_element(context.get_value_type(vector)(None), number, _LANE(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_LANE, vector.length)(None))


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    def result_of(left: Any, right: Any) -> Any:
        fits = left == right or isinstance(left, types.Number)
        return right if isinstance(right, _Vector) and fits else None

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, vector = signature.args
        left = _as_vector(context, builder, vector, kind, arguments[0])
        if isinstance(vector.dtype, types.Integer):
            return getattr(builder, instruction)(left, arguments[1])
        return getattr(builder, f"f{instruction}")(left, arguments[1], flags=["contract"])

    for each in operators:
        type_callable(each)(lambda _: result_of)
        lower_builtin(each, _Vector, _Vector)(build)
        lower_builtin(each, types.Number, _Vector)(build)


_define("add", operator.add, operator.iadd)
_define("sub", operator.sub)
_define("mul", operator.mul)
