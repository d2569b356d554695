"""Quantising a matrix and its transpose in one read."""
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from . import _core
from ._call import Call, matrix_axes
from ._core import View


class Quantized(NamedTuple):
    """What `quantize_transpose` returns. A number is about its code, times its block's scale, times `tensor_scale`.

    Whatever the recipe lacks, or the call left out, is None.
    """

    data: Any
    scales: Any
    data_t: Any
    scales_t: Any
    tensor_scale: Any


class _Recipe(NamedTuple):
    block_rows: int
    block_cols: int
    scale_type: str | None
    options: str  # the keywords that it takes


_RECIPES = {
    "tensor": _Recipe(1, 1, None, "encoding scale amax"),
    "1x128": _Recipe(1, 128, "float32", "encoding epsilon power_of_two scale_layout"),
    "128x128": _Recipe(128, 128, "float32", "encoding epsilon power_of_two scale_layout"),
    "mxfp8": _Recipe(1, 32, "float8_e8m0fnu", "encoding rounding scale_layout"),
    "mxfp4": _Recipe(1, 32, "float8_e8m0fnu", "rounding scale_layout"),
    "nvfp4": _Recipe(1, 16, "float8_e4m3fn", "amax scale_layout"),
}
_ENCODINGS = {"e4m3": "float8_e4m3fn", "e5m2": "float8_e5m2", "e4m3fnuz": "float8_e4m3fnuz",
              "e5m2fnuz": "float8_e5m2fnuz"}
# The multiples that each layout pads the scales' rows and blocks to.
_SCALE_PADDING = {"rows": (1, 1), "columns": (4, 1), "cublas_tiles": (128, 4), "gfx950_preshuffle": (256, 8)}


def quantize_transpose(
    x: Any,
    recipe: Literal["tensor", "1x128", "128x128", "mxfp8", "mxfp4", "nvfp4"],
    *,
    outputs: Literal["both", "plain", "transposed"] = "both",
    encoding: Literal["e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz"] = "e4m3",
    scale_layout: Literal["rows", "columns", "cublas_tiles", "gfx950_preshuffle"] = "rows",
    rounding: Literal["up", "floor"] = "up",
    epsilon: float = 0,
    power_of_two: bool = False,
    scale: Any = None,
    amax: Any = None,
) -> Quantized:
    """Quantises matrices `[..., M, K]` of float32, float16 or bfloat16 twice: as they are, and transposed.

    With "mxfp8", `data` is `[..., M, K]` and `scales` is `[..., M, ceil(K/32)]`. `data_t` and `scales_t` are the same
    for the transpose. The fp4 recipes put two codes in a byte. A framework that lacks a type gets uint8.

    Args:
        x: It is copied first if its rows are not dense, or if it has over three axes and is not dense.
        recipe: Which numbers share a scale, and how that is found.
        outputs: Leaves out the transposed output, or the plain one.
        encoding: Of the fp8 recipes' codes.
        scale_layout: "columns" has the same shape as "rows", and strides of 1 and of the rows rounded up to 4.
            "cublas_tiles" and "gfx950_preshuffle" are tiled and padded, and flat for each matrix.
        rounding: Of the MX recipes' scales.
        epsilon, power_of_two: For "1x128" and "128x128": the least amax, and whether scales are powers of two.
        scale: For "tensor": one float32 on the device, which multiplies `x`. Without it, a first pass finds the
            one that takes the largest magnitude to the encoding's largest number.
        amax: One float32 on the device. "tensor" raises it to the largest magnitude in `x`. "nvfp4" reads that
            from it, and so saves a first pass.
    """
    _check_choice("recipe", recipe, _RECIPES)
    _check_choice("outputs", outputs, ("both", "plain", "transposed"))
    _check_choice("encoding", encoding, _ENCODINGS)
    _check_choice("scale_layout", scale_layout, _SCALE_PADDING)
    _check_choice("rounding", rounding, ("up", "floor"))
    rules = _RECIPES[recipe]
    is_set = {"encoding": encoding != "e4m3", "scale_layout": scale_layout != "rows", "rounding": rounding != "up",
              "epsilon": epsilon != 0, "power_of_two": power_of_two, "scale": scale is not None,
              "amax": amax is not None}
    for option, given in is_set.items():
        if given and option not in rules.options.split():
            raise ValueError(f"the recipe {recipe!r} takes no {option}")

    call = Call(x)
    batch, rows, cols = matrix_axes(call.source)
    if scale is not None:
        scale = _single(call.read(scale, "scale", "float32"), "scale")
    if amax is not None:
        amax = _single((call.write if recipe == "tensor" else call.read)(amax, "amax", "float32"), "amax")
    has_dense_rows = len(batch) <= 1 and (cols == 1 or call.source.strides[-1] == call.source.itemsize)
    if not has_dense_rows and recipe == "tensor" and amax is not None and amax.may_overlap(call.source):
        raise ValueError("amax overlaps x")  # the library will see only a copy of x
    source = call.source if has_dense_rows else call.dense_source()

    def new_output(is_wanted: bool, rows: int, cols: int) -> list[tuple[Any, View | None]]:
        if not is_wanted:
            return [(None, None)] * 2
        narrow_type = call.framework.narrow_type
        if recipe.endswith("fp4"):
            data = call.new([*batch, rows, _pieces(cols, 2)], narrow_type("float4_e2m1fn_x2"))
        else:
            data = call.new([*batch, rows, cols], narrow_type(_ENCODINGS[encoding]))
        if rules.scale_type is None:
            return [data, (None, None)]
        shape = _scales_shape(scale_layout, _pieces(rows, rules.block_rows), _pieces(cols, rules.block_cols))
        return [data, call.new(batch + shape, "float32" if rules.scale_type == "float32" else
                               narrow_type(rules.scale_type))]

    (data, codes), (scales, factors), (data_t, codes_t), (scales_t, factors_t) = (
        new_output(outputs != "transposed", rows, cols) + new_output(outputs != "plain", cols, rows))
    tensor_scale, total = call.new_floats([]) if recipe in ("tensor", "nvfp4") else (None, None)
    needs_first_pass = total is not None and (scale if recipe == "tensor" else amax) is None
    scratch = call.new_floats([2])[1] if needs_first_pass else None
    _core.quantize_transpose(source, recipe, _ENCODINGS[encoding], scale_layout, rounding == "floor", float(epsilon),
                             bool(power_of_two), scale, amax, total, scratch, codes, factors, codes_t, factors_t,
                             call.stream)
    call.finish()
    if scale_layout == "columns":
        scales = _turned_back(scales, _pieces(rows, rules.block_rows))
        scales_t = _turned_back(scales_t, _pieces(cols, rules.block_rows))
    return Quantized(data, scales, data_t, scales_t, tensor_scale)


def _check_choice(name: str, value: object, known: Collection[str]) -> None:
    if not isinstance(value, str) or value not in known:
        raise ValueError(f"{name} is {value!r}, but it must be one of {', '.join(map(repr, known))}")


def _single(view: View, name: str) -> View:
    if any(extent != 1 for extent in view.shape):
        raise ValueError(f"{name} has the shape {tuple(view.shape)}, but it must be one number")
    return view


def _pieces(extent: int, piece: int) -> int:
    return (extent + piece - 1) // piece


def _scales_shape(layout: str, rows: int, blocks: int) -> list[int]:
    """Of what is allocated for one matrix."""
    rows, blocks = (_pieces(extent, step) * step for extent, step in zip((rows, blocks), _SCALE_PADDING[layout]))
    return {"rows": [rows, blocks], "columns": [blocks, rows]}.get(layout, [rows * blocks])


def _turned_back(scales: Any, rows: int) -> Any:
    return None if scales is None else scales.swapaxes(-1, -2)[..., :rows, :]
