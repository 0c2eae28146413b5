"""Vectors of unsigned lanes for Numba kernels, which LLVM maps to AVX-512, AVX2 or NEON.

A vector is always 64 bytes: 64 lanes of 8 bits, down to 8 lanes of 64. A function that makes a
vector takes another, `like`, for its lane width, so one kernel serves every width. Arrays are
contiguous, and positions count their elements. Nothing here checks bounds.
"""

from collections.abc import Callable
from inspect import isfunction
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
AVX512 = "+avx512bw" in _FEATURES
BYTES = 64
MASK_BYTES = BYTES // 8 if AVX512 else BYTES  # a bit a lane, or a byte


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        super().__init__(f"Vector{bits}")
        self.bits = bits


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, _llvm(kind.bits, BYTES * 8 // kind.bits))


def _operation(returns: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of `emit(builder, *values)`, which by default returns its first type.

    `returns` is another type, or a function of the arguments' types. `emit` gets an array as a
    pointer to its elements.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(
                    signature.args[0], cgutils.unpack_tuple(builder, args[0]), strict=True
                )
            ]
            return emit(builder, *values) or context.get_dummy_value()

        def typed(_: Any, *kinds: Any) -> Any:
            result = returns(*kinds) if isfunction(returns) else returns or kinds[0]
            return result(types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typed)

    return define


def _llvm(bits: int, lanes: int) -> Any:
    return ir.VectorType(ir.IntType(bits), lanes)


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    kind = args[0].type
    suffix = f"v{kind.count}i{kind.element.width}" if isinstance(kind, ir.VectorType) else "p0"
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, args)


def _resized(builder: Any, value: Any, kind: Any, widen: str = "zext") -> Any:
    have, want = (getattr(side, "element", side).width for side in (value.type, kind))
    return (
        value if have == want else getattr(builder, widen if have < want else "trunc")(value, kind)
    )


def _address(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), kind.as_pointer())


def _read(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.load(_address(builder, array, at, kind), typ=kind, align=1)


def _write(builder: Any, array: Any, at: Any, value: Any) -> None:
    builder.store(value, _address(builder, array, at, value.type), align=1)


def _shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_llvm(32, len(order)), order))


def _filled(builder: Any, like: Any, number: Any) -> Any:
    lane = _resized(builder, number, like.type.element)
    first = builder.insert_element(like, lane, ir.IntType(32)(0))
    return _shuffled(builder, first, first, [0] * like.type.count)


def _zeros(bits: int) -> Any:
    return _operation(Vector(bits))(lambda *_: ir.Constant(_llvm(bits, BYTES * 8 // bits), None))


# Numba passes no empty argument list to such an intrinsic, so each takes a dummy: `zeros8(0)`.
zeros8, zeros16, zeros32, zeros64 = map(_zeros, (8, 16, 32, 64))


@_operation(lambda array: Vector(array.dtype.bitwidth))
def zeros_of(_: Any, array: Any) -> Any:
    """With lanes as wide as the array's elements."""
    bits = array.type.pointee.width
    return ir.Constant(_llvm(bits, BYTES * 8 // bits), None)


full = _operation()(_filled)
add = _operation()(lambda builder, a, b: builder.add(a, b))
subtract = _operation()(lambda builder, a, b: builder.sub(a, b))
multiply = _operation()(lambda builder, a, b: builder.mul(a, b))
shift_right = _operation()(lambda builder, a, b: builder.lshr(a, b))
masked = _operation()(lambda builder, a, mask: builder.and_(a, mask))
maximum = _operation()(lambda builder, a, b: _call(builder, "umax", a.type, a, b))
minimum = _operation()(lambda builder, a, b: _call(builder, "umin", a.type, a, b))
add_to_ceiling = _operation()(lambda builder, a, b: _call(builder, "uadd.sat", a.type, a, b))
less_to_zero = _operation()(lambda builder, a, b: _call(builder, "usub.sat", a.type, a, b))
lane_count = _operation(types.int64)(lambda _, like: ir.IntType(64)(like.type.count))


@_operation()
def replace_below(builder: Any, values: Any, floor: Any, substitutes: Any) -> Any:
    """For a `floor` in the lower half of the range. Lanes over 8 bits must all lie there.

    AVX2 has no unsigned comparison, but it selects bytes by their top bit.
    """
    bits = values.type.element.width
    if AVX512:
        keep = builder.icmp_unsigned(">=", values, floor)
    elif bits == 8:
        lift = builder.sub(ir.Constant(values.type, 1 << 7), floor)
        values_lifted = _call(builder, "uadd.sat", values.type, values, lift)
        keep = builder.icmp_signed("<", values_lifted, ir.Constant(values.type, None))
    else:
        keep = builder.icmp_signed(">=", values, floor)
    return builder.select(keep, values, substitutes)


@_operation()
def first_lanes(builder: Any, values: Any, count: Any, others: Any) -> Any:
    """The first `count` lanes of `values`, then those of `others`."""
    numbers = ir.Constant(values.type, list(range(values.type.count)))
    among = builder.icmp_unsigned("<", numbers, _filled(builder, values, count))
    return builder.select(among, values, others)


@_operation(types.int64)
def largest(builder: Any, values: Any) -> Any:
    lane = _call(builder, "vector.reduce.umax", values.type.element, values)
    return _resized(builder, lane, ir.IntType(64))


@_operation(Vector(8))
def where_equal(builder: Any, array: Any, at: Any, number: Any) -> Any:
    """A mask of 64 lanes: which of the array's next 64 elements equal `number`."""
    stored = _read(builder, array, at, ir.VectorType(array.type.pointee, BYTES))
    equal = builder.icmp_signed("==", stored, _filled(builder, stored, number))
    return builder.sext(equal, _llvm(8, BYTES))


@_operation()
def load(builder: Any, like: Any, array: Any, at: Any) -> Any:
    """The vector's own bytes, whatever the array's type."""
    return _read(builder, array, at, like.type)


@_operation(types.none)
def store(builder: Any, values: Any, array: Any, at: Any) -> None:
    _write(builder, array, at, values)


@_operation()
def load_lanes(builder: Any, like: Any, array: Any, at: Any) -> Any:
    """An element a lane."""
    stored = _read(builder, array, at, ir.VectorType(array.type.pointee, like.type.count))
    return _resized(builder, stored, like.type)


@_operation(types.none)
def store_mask(builder: Any, mask: Any, masks: Any, at: Any) -> None:
    if AVX512:
        bits = builder.icmp_signed("<", mask, ir.Constant(mask.type, None))
        mask = builder.bitcast(bits, ir.IntType(BYTES))
    _write(builder, masks, at, mask)


@_operation()
def where(builder: Any, values: Any, masks: Any, at: Any) -> Any:
    """`values` in the lanes of a stored mask, and 0 in the others."""
    lanes = values.type.count
    if not AVX512:
        stored = _read(builder, masks, at, _llvm(8, lanes))
        return builder.and_(values, _resized(builder, stored, values.type, "sext"))
    bits = _read(builder, masks, at, ir.IntType(lanes))
    chosen = builder.bitcast(bits, _llvm(1, lanes))
    return builder.select(chosen, values, ir.Constant(values.type, None))


@_operation(types.none)
def store_lanes(builder: Any, values: Any, array: Any, at: Any) -> None:
    """A lane an element, cut to the element's width."""
    kind = ir.VectorType(array.type.pointee, values.type.count)
    _write(builder, array, at, _resized(builder, values, kind))


@_operation(types.int64)
def element(builder: Any, array: Any, at: Any) -> Any:
    """`array[at]`, without the test for a negative position."""
    return _resized(builder, _read(builder, array, at, array.type.pointee), ir.IntType(64), "sext")


@_operation(types.none)
def prefetch(builder: Any, array: Any, at: Any) -> None:
    """Begin to fetch `array[at]`, which may be out of bounds, into the nearest cache."""
    args = [_address(builder, array, at, ir.IntType(8)), *map(ir.IntType(32), (0, 3, 1))]
    _call(builder, "prefetch", ir.VoidType(), *args)


@_operation(types.none)
def keep_apart(builder: Any, _: Any) -> None:
    """Mark the function around this as seldom called, so that it takes no registers from loops."""
    for attribute in ("cold", "noinline"):
        builder.function.attributes.add(attribute)


@_operation()
def apart(builder: Any, values: Any) -> Any:
    """`values`, computed by themselves. LLVM regroups maxima blind to what a loop waits for."""
    signature = ir.FunctionType(ir.VoidType(), [], var_arg=True)
    builder.call(
        cgutils.get_or_insert_function(builder.module, signature, "llvm.fake.use"), [values]
    )
    return values


@_operation(types.none)
def keep_rolled(builder: Any, _: Any) -> None:
    """Stop LLVM from unrolling the loop around this. Sessions are too short for that to pay."""
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)


@_operation(types.none)
def transpose_16_by_16(
    builder: Any, source: Any, chosen: Any, step: Any, left: Any, target: Any, to: Any, width: Any
) -> None:
    """Transpose 16 elements from `left` on, of 16 `chosen` rows. Four perfect shuffles do it.

    The source's rows are `step` apart. The result starts at `to`, and its rows are `width` apart.
    """
    line, number = ir.VectorType(source.type.pointee, 16), step.type
    starts = [builder.mul(_read(builder, chosen, number(row), number), step) for row in range(16)]
    rows = [_read(builder, source, builder.add(start, left), line) for start in starts]
    halves = [[at + side for at in range(half, half + 8) for side in (0, 16)] for half in (0, 8)]
    for _ in range(4):
        rows = [_shuffled(builder, rows[r], rows[r + 8], half) for r in range(8) for half in halves]
    for row, values in enumerate(rows):
        _write(builder, target, builder.add(to, builder.mul(width, number(row))), values)
