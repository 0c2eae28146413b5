"""What it takes to give Numba a vector type, and operations on it that are written in LLVM's IR."""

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
REGISTER = BYTES if AVX512 else BYTES // 2


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int, size: int = BYTES) -> None:
        super().__init__(f"Vector{size * 8 // bits}x{bits}")
        self.layout = vector_type(bits, size * 8 // bits)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.layout)


def operation(returns: Any = None) -> Callable[[Callable[..., Any]], Any]:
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


def vector_type(bits: int, lanes: int) -> Any:
    return ir.VectorType(ir.IntType(bits), lanes)


def call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    kind = args[0].type
    suffix = f"v{kind.count}i{kind.element.width}" if isinstance(kind, ir.VectorType) else "p0"
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, args)


def resized(builder: Any, value: Any, kind: Any, widen: str = "zext") -> Any:
    have, want = (getattr(side, "element", side).width for side in (value.type, kind))
    return (
        value if have == want else getattr(builder, widen if have < want else "trunc")(value, kind)
    )


def address(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), kind.as_pointer())


def read(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.load(address(builder, array, at, kind), typ=kind, align=1)


def write(builder: Any, array: Any, at: Any, value: Any) -> None:
    builder.store(value, address(builder, array, at, value.type), align=1)


def shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(vector_type(32, len(order)), order))


def filled(builder: Any, like: Any, number: Any) -> Any:
    lane = resized(builder, number, like.type.element)
    first = builder.insert_element(like, lane, ir.IntType(32)(0))
    return shuffled(builder, first, first, [0] * like.type.count)
