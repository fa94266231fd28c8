"""Processor instructions that Numba does not emit by itself, written as portable LLVM.

Each works on `lanes = array[start : start + LANES]` of a float32 array, with no bounds check
and no branch: the sampler's time goes on mispredicted branches and chains of additions.
"""

from typing import Any

import numba
from llvmlite import ir
from numba import extending

LANES = 16

intrinsic: Any = extending.intrinsic  # its stubs keep the typing context among the arguments

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)


@intrinsic
def prefetch(_typing: Any, array: Any, start: Any) -> Any:
    """Have the processor start loading `array[start]`, of any type, into its cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(instruction, [address, _INT(0), _INT(3), _INT(1)])

    return numba.void(array, numba.int64), generate


@intrinsic
def add_from(_typing: Any, array: Any, start: Any, first: Any, amount: Any) -> Any:
    """Equals `lanes[max(first, 0):] += amount`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, _FLOATS)
        numbers = ir.Constant(_INTS, list(range(LANES)))
        chosen = builder.icmp_signed(">=", numbers, _repeat(builder, arguments[2]))
        amounts = builder.select(chosen, _repeat(builder, arguments[3]), _ZEROS)
        builder.store(builder.fadd(builder.load(address, align=4), amounts), address, align=4)

    return numba.void(array, numba.int64, numba.int32, numba.float32), generate


@intrinsic
def add_up(_typing: Any, array: Any, start: Any) -> Any:
    """Equals `lanes.sum()`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_address(context, builder, signature, arguments, _FLOATS), align=4)
        return builder.extract_element(_running_sums(builder, lanes), _INT(LANES - 1))

    return numba.float32(array, numba.int64), generate


def _counter(*, cumulative: bool) -> Any:
    @intrinsic
    def count(_typing: Any, array: Any, start: Any, limit: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            lanes = builder.load(_address(context, builder, signature, arguments, _FLOATS), align=4)
            lanes = _running_sums(builder, lanes) if cumulative else lanes
            within = builder.fcmp_ordered("<=", lanes, _repeat(builder, arguments[2]))
            bits = builder.zext(builder.bitcast(within, ir.IntType(LANES)), ir.IntType(64))
            return builder.ctpop(bits)

        return numba.int64(array, numba.int64, numba.float32), generate

    return count


count_at_most = _counter(cumulative=False)
"""Equals `(lanes <= limit).sum()`."""

count_sums_at_most = _counter(cumulative=True)
"""Equals `(lanes.cumsum() <= limit).sum()`."""


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())


def _running_sums(builder: Any, lanes: Any) -> Any:
    """Each step adds the last sum of a span's first half to its second half."""
    for half in (1, 2, 4, 8):
        sources = [lane // half * half - 1 if lane & half else LANES for lane in range(LANES)]
        earlier = builder.shuffle_vector(lanes, _ZEROS, ir.Constant(_INTS, sources))
        lanes = builder.fadd(lanes, earlier)
    return lanes


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    first = builder.insert_element(empty, value, _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTS, [0] * LANES))
