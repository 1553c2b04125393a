"""A numba type that holds WIDTH doubles in SIMD registers, one for each parameter vector.

Code written with it reads like scalar code. Numba's own vectoriser keeps the Kalman recursion's
sums in memory and has no vector exp or log, which makes it several times slower.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, codegen, config, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.polynomial import Chebyshev, Polynomial

# Two registers a value, so that one is worked on while the other waits for a result.
# These are the features that numba compiles for, and keys its cache by.
_CHOSEN: str | None = config.CPU_FEATURES  # type: ignore[attr-defined]
WIDTH = 16 if "+avx512f" in (codegen.get_host_cpu_features() if _CHOSEN is None else _CHOSEN) else 8

Lanes = Any  # how a value of the type is annotated in compiled functions

compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
inlined = numba.njit(forceinline=True, error_model="numpy")
_intrinsic: Any = intrinsic  # its own annotation expects a caller to pass the typing context

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_MANTISSA_BITS = 52


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
_scratch = types.CPointer(_lanes)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def _broadcast(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if value_type == _lanes:
        return value
    number = context.cast(builder, value, value_type, types.float64)
    first = builder.insert_element(_DOUBLES(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _operation(emit: Callable[..., Any], result: Any = _lanes) -> Any:
    """A compiled function of two arguments, lanes or numbers, from `emit(builder, a, b)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, *pair) for pair in pairs))

    return _intrinsic(lambda typing, a, b: (result(a, b), generate))


def _arithmetic(instruction: str, *operators: Any) -> None:
    apply = _operation(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract", "nsz")))
    for symbol in operators:
        overload(symbol, jit_options={"forceinline": True})(
            lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None
        )


_arithmetic("fadd", operator.add, operator.iadd)
_arithmetic("fsub", operator.sub, operator.isub)
_arithmetic("fmul", operator.mul, operator.imul)
_arithmetic("fdiv", operator.truediv)


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    signature = ir.FunctionType(_DOUBLES, [_DOUBLES] * len(values))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f64"), values
    )


def _any_greater(builder: Any, a: Any, b: Any) -> Any:
    flags = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", flags, ir.IntType(WIDTH)(0))


def _scale(builder: Any, value: Any, shifted_power: Any) -> Any:
    power = builder.shl(builder.bitcast(shifted_power, _BITS), _BITS(_MANTISSA_BITS))
    return builder.bitcast(builder.add(builder.bitcast(value, _BITS), power), _DOUBLES)


def _exponent(builder: Any, value: Any, shift: Any) -> Any:
    biased = builder.lshr(builder.bitcast(value, _BITS), _BITS(_MANTISSA_BITS))
    return builder.bitcast(builder.add(builder.bitcast(shift, _BITS), biased), _DOUBLES)


maximum = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _operation(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">", a, b), _DOUBLES))
any_greater = _operation(_any_greater, types.boolean)
copysign = _operation(lambda builder, a, b: _llvm(builder, "copysign", a, b))
_first = _operation(lambda builder, a, b: a)
_root = _operation(lambda builder, a, b: _llvm(builder, "sqrt", a))
_times_power_of_two = _operation(_scale)
_add_biased_exponent = _operation(_exponent)


@_intrinsic(prefer_literal=True)
def scratch(typing: Any, rows: Any) -> Any:
    """A constant number of unset rows on the stack, for `load` and `store`.

    Unlike an array's, they never straddle a cache line, and LLVM can keep them in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(_DOUBLES, rows.literal_value)

    return (_scratch(rows), generate) if isinstance(rows, types.IntegerLiteral) else None


def _row(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    if array_type == _scratch:
        return builder.gep(array, [row])
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [builder.mul(row, row.type(WIDTH))]), _DOUBLES.as_pointer())


@_intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """Row `row` of a C-contiguous (..., WIDTH) array, counting over all leading axes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, array, *values), align=8, typ=_DOUBLES)

    return _lanes(array, types.intp), generate


@_intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """Set the row that `load` reads."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = _row(context, builder, array, *values[:2])
        builder.store(_broadcast(context, builder, values[2], value), target, align=8)

    return types.none(array, types.intp, value), generate


@inlined
def fill(value: float) -> Lanes:
    return _first(value, value)


@inlined
def sqrt(x: Lanes) -> Lanes:
    return _root(x, x)


# Adding this rounds a double to a whole number and leaves that number in its low bits.
_ROUNDER = 1.5 * 2.0**_MANTISSA_BITS
_LN2 = math.log(2)
# (2ʳ − 1)/r on −½ < r < ½, interpolated at Chebyshev points.
_EXP_SERIES = tuple(
    Chebyshev.interpolate(lambda r: np.expm1(_LN2 * r) / r, 5, (-0.5, 0.5))
    .convert(kind=Polynomial)
    .coef.tolist()
)


@inlined
def exp2(x: Lanes) -> Lanes:
    """2ˣ, and so too 2ˣ − 1, to two parts in 10⁸. Below 2⁻²⁰⁰ it stays there, clear of denormals."""
    x = maximum(x, -200.0)
    shifted = x + _ROUNDER
    r = x - (shifted - _ROUNDER)
    c, r2 = _EXP_SERIES, r * r
    series = (c[5] * r + c[4]) * (r2 * r2) + ((c[3] * r + c[2]) * r2 + (c[1] * r + c[0]))
    return _times_power_of_two(series * r + 1.0, shifted)


@inlined
def exp(x: Lanes) -> Lanes:
    return exp2(x * (1 / _LN2))


@inlined
def log(x: Lanes) -> Lanes:
    """ln x of positive x, to 10⁻¹²."""
    power = _add_biased_exponent(x * math.sqrt(2.0), _ROUNDER) - (_ROUNDER + 1023)
    mantissa = _times_power_of_two(x, _ROUNDER - power)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    q = s * s
    series = (((((2 / 13 * q + 2 / 11) * q + 2 / 9) * q + 2 / 7) * q + 2 / 5) * q + 2 / 3) * q + 2.0
    return s * series + power * _LN2


@inlined
def gather(source: Any, first: int, target: Any) -> None:
    """Copy columns `first` onward of a (K, n) array into (K, WIDTH) lanes; the last fills any left."""
    last = source.shape[1] - 1
    for k in range(source.shape[0]):
        for lane in range(WIDTH):
            target[k, lane] = source[k, min(first + lane, last)]
