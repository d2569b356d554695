"""The calls that change a layout."""
import operator
from collections.abc import Sequence
from typing import Any, TypeVar

from . import _core
from ._call import Call, dtype_name, matrix_axes
from ._core import View

Array = TypeVar("Array")


def permute(x: Array, axes: Sequence[int], out: Array | None = None, *, dtype: Any = None) -> Array:
    """Returns `x` with its axes in another order, as a new dense array of its own kind.

    Args:
        x: A PyTorch, CuPy, JAX or NumPy array with any strides.
        axes: Output axis i is input axis `axes[i]`, as in NumPy. A negative one counts from the end.
        out: Where to put the result, which is then returned. It may have any strides, and shares no byte with `x`.
        dtype: The type to cast to in the same pass.

    Raises:
        ValueError, TypeError: With the cause. Nothing has been written.
    """
    call = Call(x, out)
    try:
        shape = call.source.permuted_shape(axes)
    except TypeError:
        raise TypeError(f"axes is {axes!r}, but it must be a sequence of 64-bit integers") from None
    return _move(call, axes, shape, out, dtype)


def contiguous(x: Array, out: Array | None = None, *, dtype: Any = None) -> Array:
    """Returns a dense copy of any view, also of one that is dense already. The arguments are those of `permute`."""
    call = Call(x, out)
    shape = call.source.shape
    return _move(call, range(len(shape)), shape, out, dtype)


def _move(call: Call, axes: Sequence[int], shape: list[int], out: Any, dtype: Any) -> Any:
    out, target = call.new(shape) if out is None and dtype is None else call.output(out, shape, dtype_name(dtype))
    _core.permute(call.source, target, axes, call.stream)
    call.finish()
    return out


def convert_layout(x: Array, layout_in: str, layout_out: str, out: Array | None = None, *, dtype: Any = None,
                   scale: Any = None, bias: Any = None, channels: int | None = None, fill: float = 0) -> Array:
    """Returns `x` in another order of named axes, such as from "NCHW" to "NHWC".

    Args:
        x, out, dtype: As for `permute`.
        layout_in, layout_out: Two orders of the same letters, one for each axis.
        scale, bias: Dense float32 arrays on the device of `x`, with a value for each index of the axis "C".
            The result is then `x * scale + bias`.
        channels: Pads the axis "C" to this length.
        fill: The value of the added channels. It is not scaled.
    """
    if not isinstance(layout_in, str) or not isinstance(layout_out, str):
        raise TypeError(f"the layouts are {layout_in!r} and {layout_out!r}, but they must be strings such as 'NCHW'")
    call = Call(x, out)
    axes = call.source.axes_between(layout_in, layout_out)
    shape = call.source.permuted_shape(axes)
    if scale is None and bias is None and channels is None:
        return _move(call, axes, shape, out, dtype)

    axis = layout_in.upper().find("C")
    if axis < 0:
        raise ValueError(f"normalising and padding act on the axis C, which the layout {layout_in!r} lacks")
    if (scale is None) != (bias is None):
        raise ValueError("give both scale and bias, or neither")
    given = call.source.shape[axis]
    wanted = shape[axes.index(axis)] = given if channels is None else operator.index(channels)
    if wanted < given:
        raise ValueError(f"channels is {wanted}, but x already has {given}")
    if scale is None and wanted == given:
        return _move(call, axes, shape, out, dtype)

    out, target = call.output(out, shape, dtype_name(dtype))
    scales = _per_channel(call, scale, "scale", given, target)
    biases = _per_channel(call, bias, "bias", given, target)
    _core.permute_channels(call.source, target, axes, axis, scales, biases, float(fill), call.stream)
    call.finish()
    return out  # type: ignore[return-value]


def _per_channel(call: Call, array: Any, name: str, channels: int, target: View) -> View | None:
    if array is None:
        return None
    view = call.read(array, name, "float32")
    if view.shape != [channels] or not view.is_dense:
        raise ValueError(f"{name} must be dense and of shape ({channels},), but it has the shape {tuple(view.shape)} "
                         f"and strides of {tuple(view.strides)} bytes")
    if view.may_overlap(target):
        raise ValueError(f"{name} overlaps out")
    return view


def transpose_in_place(x: Array) -> Array:
    """Swaps the last two axes of a dense, writable array where it lies. Returns its memory with the new shape.

    `x` keeps its old shape, so use only the result from then on. The call takes a workspace from the framework: none
    for squares, and otherwise at most the larger of 32 MiB and 2% of `x`.
    """
    call = Call(x)
    batch, rows, cols = matrix_axes(call.source)
    data = call.write(x, "x", call.source.dtype)
    if not data.is_dense:
        raise ValueError(f"x has strides of {tuple(data.strides)} bytes, but in place it must be dense, in C order")
    if not hasattr(x, "reshape"):
        raise TypeError(f"a {type(x).__name__} has no reshape(), so the result could not be given its shape")
    needed = _core.in_place_workspace_bytes(data)
    workspace = call.new([needed], "uint8")[1] if needed else None
    _core.transpose_in_place(data, workspace, call.stream)
    call.finish()
    return x.reshape((*batch, cols, rows))  # only now, since autograd may refuse a view that predates the write


def transpose_4bit(x: Array, out: Array | None = None) -> Array:
    """Transposes matrices of 4-bit elements: bytes `[..., M, K/2]` become bytes `[..., K, M/2]`.

    The first element of a byte is in its low half. `M` is even. `x` is uint8, int8 or PyTorch's
    float4_e2m1fn_x2, and is copied first if it is not dense. `out` must be dense.
    """
    call = Call(x, out)
    batch, rows, row_bytes = matrix_axes(call.source)
    if call.source.dtype not in ("uint8", "int8", "float4_e2m1fn_x2"):
        raise TypeError(f"the dtype of x is {call.source.dtype}, but transpose_4bit takes bytes that each hold two "
                        "elements, such as uint8")
    if rows % 2 != 0:
        raise ValueError(f"x has {rows} rows; their number must be even, for the result's rows to be whole bytes")
    result, target = call.output(out, [*batch, 2 * row_bytes, rows // 2])
    if not target.is_dense:
        raise ValueError(f"out has strides of {tuple(target.strides)} bytes, but it must be dense")
    if out is not None and target.may_overlap(call.source):
        raise ValueError("x and out overlap")
    source = call.dense_source()
    _core.transpose_4bit(source, target, call.stream)
    call.finish()
    return result
