"""Vectors of unsigned lanes for Numba kernels, which LLVM maps to AVX-512, AVX2 or NEON.

A vector is 64 bytes, or one register: from 8 to 64 bits a lane. A function that makes a vector
takes another, `like`, for its shape, so one kernel serves every width. Arrays are contiguous, and
positions count their elements. Nothing here checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from dask_seqclust.sessions.align.intrinsics import (
    AVX512,
    BYTES,
    REGISTER,
    Vector,
    address,
    call,
    filled,
    operation,
    read,
    resized,
    shuffled,
    vector_type,
    write,
)

MASK_BYTES = BYTES // 8 if AVX512 else BYTES  # a bit a lane, or a byte


def _zeros(bits: int, size: int) -> Any:
    kind = Vector(bits, size)
    return operation(kind)(lambda *_: ir.Constant(kind.layout, None))


# Numba passes no empty argument list to such an intrinsic, so each takes a dummy: `zeros8(0)`.
zeros8, zeros16, zeros32, zeros64 = (_zeros(bits, BYTES) for bits in (8, 16, 32, 64))
# For a loop with so many values that AVX2 could not keep them all in pairs of registers.
register8, register16, register32, register64 = (_zeros(bits, REGISTER) for bits in (8, 16, 32, 64))


@operation(lambda array: Vector(array.dtype.bitwidth))
def zeros_of(_: Any, array: Any) -> Any:
    """With lanes as wide as the array's elements."""
    bits = array.type.pointee.width
    return ir.Constant(vector_type(bits, BYTES * 8 // bits), None)


full = operation()(filled)
add = operation()(lambda builder, a, b: builder.add(a, b))
subtract = operation()(lambda builder, a, b: builder.sub(a, b))
multiply = operation()(lambda builder, a, b: builder.mul(a, b))
shift_right = operation()(lambda builder, a, b: builder.lshr(a, b))
masked = operation()(lambda builder, a, mask: builder.and_(a, mask))
maximum = operation()(lambda builder, a, b: call(builder, "umax", a.type, a, b))
minimum = operation()(lambda builder, a, b: call(builder, "umin", a.type, a, b))
add_to_ceiling = operation()(lambda builder, a, b: call(builder, "uadd.sat", a.type, a, b))
less_to_zero = operation()(lambda builder, a, b: call(builder, "usub.sat", a.type, a, b))
lane_count = operation(types.int64)(lambda _, like: ir.IntType(64)(like.type.count))
lane_bytes = operation(types.int64)(lambda _, like: ir.IntType(64)(like.type.element.width // 8))


@operation()
def times(builder: Any, values: Any, number: Any) -> Any:
    """For products that fit their lanes. x86 cannot multiply bytes, but here it can by twos."""
    count, bits = values.type.count, values.type.element.width
    wide = builder.bitcast(values, vector_type(16, count // 2)) if bits == 8 else values
    return builder.bitcast(builder.mul(wide, filled(builder, wide, number)), values.type)


def _comparison(compare: Any, sign: str) -> Any:
    return operation()(lambda builder, a, b: builder.sext(compare(builder, sign, a, b), a.type))


# Each gives all ones in the lanes where it holds.
equal = _comparison(ir.IRBuilder.icmp_unsigned, "==")
at_least = _comparison(ir.IRBuilder.icmp_unsigned, ">=")
below = _comparison(ir.IRBuilder.icmp_signed, "<")  # for the lower half of the range, and quicker


@operation(types.int64)
def lanes_set(builder: Any, mask: Any) -> Any:
    """A bit for each of 64 lanes: its top one."""
    bits = builder.icmp_signed("<", mask, ir.Constant(mask.type, None))
    return builder.bitcast(bits, ir.IntType(BYTES))


@operation(types.int64)
def lowest_set(builder: Any, bits: Any) -> Any:
    """The number of the first lane among such `bits`, which are not all 0."""
    return builder.cttz(bits, ir.IntType(1)(1))


@operation(types.int64)
def bit_length(builder: Any, number: Any) -> Any:
    return builder.sub(number.type(64), builder.ctlz(number, ir.IntType(1)(0)))


@operation()
def as_floor(builder: Any, values: Any) -> Any:
    """Values in the lower half of the range, made ready for `replace_below`."""
    if AVX512 or values.type.element.width > 8:
        return values
    return builder.sub(ir.Constant(values.type, 1 << 7), values)


@operation()
def replace_below(builder: Any, values: Any, floor: Any, substitutes: Any) -> Any:
    """Lanes over 8 bits must all lie in the lower half of the range.

    AVX2 has no unsigned comparison, but it selects bytes by their top bit.
    """
    if AVX512:
        keep = builder.icmp_unsigned(">=", values, floor)
    elif values.type.element.width == 8:
        lifted = call(builder, "uadd.sat", values.type, values, floor)
        keep = builder.icmp_signed("<", lifted, ir.Constant(values.type, None))
    else:
        keep = builder.icmp_signed(">=", values, floor)
    return builder.select(keep, values, substitutes)


@operation()
def first_lanes(builder: Any, values: Any, count: Any, others: Any) -> Any:
    """The first `count` lanes of `values`, then those of `others`."""
    numbers = ir.Constant(values.type, list(range(values.type.count)))
    among = builder.icmp_unsigned("<", numbers, filled(builder, values, count))
    return builder.select(among, values, others)


@operation(types.int64)
def largest(builder: Any, values: Any) -> Any:
    lane = call(builder, "vector.reduce.umax", values.type.element, values)
    return resized(builder, lane, ir.IntType(64))


@operation(Vector(8))
def where_equal(builder: Any, array: Any, at: Any, number: Any) -> Any:
    """A mask of 64 lanes: which of the array's next 64 elements equal `number`."""
    stored = read(builder, array, at, ir.VectorType(array.type.pointee, BYTES))
    equal = builder.icmp_signed("==", stored, filled(builder, stored, number))
    return builder.sext(equal, vector_type(8, BYTES))


@operation()
def load(builder: Any, like: Any, array: Any, at: Any) -> Any:
    """The vector's own bytes, whatever the array's type."""
    return read(builder, array, at, like.type)


@operation(types.none)
def store(builder: Any, values: Any, array: Any, at: Any) -> None:
    write(builder, array, at, values)


@operation()
def load_lanes(builder: Any, like: Any, array: Any, at: Any) -> Any:
    """An element a lane."""
    stored = read(builder, array, at, ir.VectorType(array.type.pointee, like.type.count))
    return resized(builder, stored, like.type)


@operation(types.none)
def store_mask(builder: Any, mask: Any, masks: Any, at: Any) -> None:
    if AVX512:
        bits = builder.icmp_signed("<", mask, ir.Constant(mask.type, None))
        mask = builder.bitcast(bits, ir.IntType(BYTES))
    write(builder, masks, at, mask)


@operation()
def where(builder: Any, values: Any, masks: Any, at: Any) -> Any:
    """`values` in the lanes of a stored mask, and 0 in the others."""
    lanes = values.type.count
    if not AVX512:
        stored = read(builder, masks, at, vector_type(8, lanes))
        return builder.and_(values, resized(builder, stored, values.type, "sext"))
    bits = read(builder, masks, at, ir.IntType(lanes))
    chosen = builder.bitcast(bits, vector_type(1, lanes))
    return builder.select(chosen, values, ir.Constant(values.type, None))


@operation(types.none)
def store_lanes(builder: Any, values: Any, array: Any, at: Any) -> None:
    """A lane an element, cut to the element's width."""
    kind = ir.VectorType(array.type.pointee, values.type.count)
    write(builder, array, at, resized(builder, values, kind))


@operation(types.int64)
def element(builder: Any, array: Any, at: Any) -> Any:
    """`array[at]`, without the test for a negative position."""
    return resized(builder, read(builder, array, at, array.type.pointee), ir.IntType(64), "sext")


@operation(types.int64)
def byte(builder: Any, array: Any, at: Any) -> Any:
    """Like `element`, for an unsigned byte."""
    return builder.zext(read(builder, array, at, ir.IntType(8)), ir.IntType(64))


@operation(types.none)
def prefetch(builder: Any, array: Any, at: Any) -> None:
    """Begin to fetch `array[at]`, which may be out of bounds, into the nearest cache."""
    args = [address(builder, array, at, ir.IntType(8)), *map(ir.IntType(32), (0, 3, 1))]
    call(builder, "prefetch", ir.VoidType(), *args)


@operation(types.none)
def mark_cold(builder: Any, _: Any) -> None:
    """Mark the function around this as seldom called, so that it takes no registers from loops."""
    for attribute in ("cold", "noinline"):
        builder.function.attributes.add(attribute)


@operation()
def apart(builder: Any, values: Any) -> Any:
    """`values`, computed by themselves. LLVM regroups maxima blind to what a loop waits for."""
    signature = ir.FunctionType(ir.VoidType(), [], var_arg=True)
    builder.call(
        cgutils.get_or_insert_function(builder.module, signature, "llvm.fake.use"), [values]
    )
    return values


@operation(types.none)
def keep_rolled(builder: Any, _: Any) -> None:
    """Stop LLVM from unrolling the loop around this. Sessions are too short for that to pay."""
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)


@operation(types.none)
def transpose_16_by_16(
    builder: Any, source: Any, chosen: Any, step: Any, left: Any, target: Any, to: Any, width: Any
) -> None:
    """Transpose 16 elements from `left` on, of 16 `chosen` rows. Four perfect shuffles do it.

    The source's rows are `step` apart. The result starts at `to`, and its rows are `width` apart.
    """
    line, number = ir.VectorType(source.type.pointee, 16), step.type
    starts = [builder.mul(read(builder, chosen, number(row), number), step) for row in range(16)]
    rows = [read(builder, source, builder.add(start, left), line) for start in starts]
    halves = [[at + side for at in range(half, half + 8) for side in (0, 16)] for half in (0, 8)]
    for _ in range(4):
        rows = [shuffled(builder, rows[r], rows[r + 8], half) for r in range(8) for half in halves]
    for row, values in enumerate(rows):
        write(builder, target, builder.add(to, builder.mul(width, number(row))), values)
