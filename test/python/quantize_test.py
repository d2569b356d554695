"""quantize_transpose against the formulas of docs/quantize.md, in NumPy."""
import ml_dtypes
import numpy as np
import pytest
import tilepose
import torch
from conftest import DEVICE, assert_same

F32 = np.float32
BLOCKS = {"1x128": (1, 128), "128x128": (128, 128), "mxfp8": (1, 32), "mxfp4": (1, 32), "nvfp4": (1, 16)}


def block_amax(x, rows, cols):
    padded = np.pad(abs(x), [(0, 0)] * (x.ndim - 2) + [(0, -x.shape[-2] % rows), (0, -x.shape[-1] % cols)])
    return padded.reshape(*x.shape[:-2], -1, rows, padded.shape[-1] // cols, cols).max((-3, -1))


def reference(x, recipe, encoding="e4m3", rounding="up", epsilon=0, power_of_two=False):
    """The codes and the scales as bytes, and the tensor's scale."""
    x = x.astype(F32)
    element = "float4_e2m1fn" if "fp4" in recipe else "float8_" + encoding + "fn" * (encoding == "e4m3")
    largest = F32(ml_dtypes.finfo(element).max)
    scales = total = None
    if recipe == "tensor":
        factors = largest / abs(x).max()
        total = 1 / factors
    else:
        rows, cols = BLOCKS[recipe]
        amax = block_amax(x, rows, cols)
        if recipe == "nvfp4":
            whole = F32(448 * 6) / abs(x).max()
            scales, total = (amax * (whole * F32(1 / 6))).clip(0, 448).astype("float8_e4m3fn"), 1 / whole
            factors = 1 / (scales.astype(F32) * total)
        elif "mx" in recipe:
            exponents = (np.ceil(np.log2(amax.astype(float) / largest)) if rounding == "up" else
                         np.floor(np.log2(amax.astype(float))) - np.floor(np.log2(largest)))
            scales, factors = (exponents + 127).astype(np.uint8), np.exp2(-exponents).astype(F32)
        else:
            factors = largest / np.maximum(amax, F32(epsilon))
            factors = np.exp2(np.floor(np.log2(factors.astype(float)))).astype(F32) if power_of_two else factors
            scales = 1 / factors
        factors = factors.repeat(rows, -2).repeat(cols, -1)[..., :x.shape[-2], :x.shape[-1]]
    codes = (x * factors).clip(-largest, largest).astype(element).view(np.uint8)
    if "fp4" in recipe:
        codes = np.pad(codes, [(0, 0)] * (x.ndim - 1) + [(0, x.shape[-1] % 2)])
        codes = codes[..., 0::2] | codes[..., 1::2] << 4
    return codes, scales, total


def as_bytes(array):
    return np.ascontiguousarray(array).view(np.uint8)


def numbers(rng, shape, dtype="bfloat16"):
    return (rng.uniform(0.1, 1, shape) * rng.choice([-30, -1, 0.2, 4], shape)).astype(dtype)


def assert_quantized(framework, result, values, recipe, **options):
    for data, scales, x in [(result.data, result.scales, values), (result.data_t, result.scales_t, values.mT)]:
        codes, expected_scales, total = reference(x, recipe, **options)
        assert_same(as_bytes(framework.get(data)), codes)
        assert (scales is None) == (expected_scales is None) and (result.tensor_scale is None) == (total is None)
        if scales is not None:
            assert_same(as_bytes(framework.get(scales)), as_bytes(expected_scales))
        if total is not None:
            assert_same(framework.get(result.tensor_scale), np.array(total, F32))


@pytest.mark.parametrize("recipe", ["tensor", *BLOCKS])
@pytest.mark.parametrize("dtype, shape",
                         [("bfloat16", (131, 67)), ("float16", (2, 32, 160)), ("float32", (2, 1, 5, 7))])
def test_each_recipe(framework, rng, recipe, dtype, shape):
    values = numbers(rng, shape, dtype)
    assert_quantized(framework, tilepose.quantize_transpose(framework.put(values), recipe), values, recipe)


@pytest.mark.parametrize("recipe, options", [
    ("mxfp8", {"rounding": "floor", "encoding": "e5m2"}), ("mxfp4", {"rounding": "floor"}),
    ("1x128", {"power_of_two": True, "encoding": "e4m3fnuz"}), ("128x128", {"epsilon": 100.0}),
    ("tensor", {"encoding": "e5m2fnuz"})])
def test_options(mutable, rng, recipe, options):
    values = numbers(rng, (37, 131))
    result = tilepose.quantize_transpose(mutable.put(values), recipe, **options)
    assert_quantized(mutable, result, values, recipe, **options)


@pytest.mark.parametrize("cut", [np.s_[0, :, 1:, 3:40], np.s_[0, 0, :, ::2], np.s_[:, 1:], np.s_[0, 0, :, :1]])
def test_views(mutable, rng, cut):
    values = numbers(rng, (2, 3, 7, 67))
    assert_quantized(mutable, tilepose.quantize_transpose(mutable.put(values)[cut], "mxfp8"), values[cut], "mxfp8")


def test_the_types_are_the_frameworks_own_or_bytes(framework, rng):
    result = tilepose.quantize_transpose(framework.put(numbers(rng, (3, 33))), "mxfp8")
    names = ["float8_e4m3fn", "float8_e8m0fnu"] if framework.has_narrow_types else ["uint8"] * 2
    assert [framework.get(part).dtype.name for part in result[:4]] == names * 2
    assert [tuple(part.shape) for part in result[:4]] == [(3, 33), (3, 2), (33, 3), (33, 1)]


def test_pytorch_gets_its_type_for_fp4():
    assert tilepose.quantize_transpose(torch.ones(2, 4, device=DEVICE), "mxfp4").data.dtype == torch.float4_e2m1fn_x2


def test_either_output_may_be_left_out(framework, rng):
    values = numbers(rng, (5, 40))
    plain, turned = (tilepose.quantize_transpose(framework.put(values), "1x128", outputs=which)
                     for which in ("plain", "transposed"))
    assert plain.data_t is plain.scales_t is turned.data is turned.scales is None
    assert_quantized(framework, plain._replace(data_t=turned.data_t, scales_t=turned.scales_t), values, "1x128")


def test_a_given_scale_and_amax(mutable, rng):
    values = numbers(rng, (9, 70))
    x, amax = mutable.put(values), mutable.put(np.zeros(1, F32))
    result = tilepose.quantize_transpose(x, "tensor", scale=mutable.put(np.array(4, F32)), amax=amax)
    assert_same(as_bytes(mutable.get(result.data)), as_bytes((values * F32(4)).astype("float8_e4m3fn")))
    assert (mutable.get(amax), mutable.get(result.tensor_scale)) == (abs(values).max(), 0.25)
    assert_quantized(mutable, tilepose.quantize_transpose(x, "nvfp4", amax=amax), values, "nvfp4")
    assert mutable.get(tilepose.quantize_transpose(x, "nvfp4", amax=amax * 0 + 448 * 3).tensor_scale) == 0.5


def test_scales_in_columns(framework, rng):
    values = numbers(rng, (2, 7, 300))
    result = tilepose.quantize_transpose(framework.put(values), "1x128", scale_layout="columns")
    assert_quantized(framework, result, values, "1x128")
    if isinstance(result.scales, torch.Tensor):
        assert result.scales.stride() == (24, 1, 8)


@pytest.mark.parametrize("layout, rows, blocks, place", [
    ("cublas_tiles", 256, 12, lambda r, c: (r // 128 * 3 + c // 4) * 512 + r % 32 * 16 + r % 128 // 32 * 4 + c % 4),
    ("gfx950_preshuffle", 256, 16, lambda r, c: (r // 32 * 2 + c // 8) * 256 + c % 4 * 64 + r % 16 * 4
     + c // 4 % 2 * 2 + r // 16 % 2)])
def test_tiled_scales(framework, rng, layout, rows, blocks, place):
    values = numbers(rng, (2, 131, 277))
    scales = reference(values, "mxfp8")[1]
    expected = np.zeros((2, rows * blocks), np.uint8)
    expected[:, place(*np.indices(scales.shape[1:]))] = scales
    result = tilepose.quantize_transpose(framework.put(values), "mxfp8", scale_layout=layout)
    assert_same(as_bytes(framework.get(result.scales)), expected)


@pytest.mark.parametrize("layout", ["rows", "columns", "cublas_tiles", "gfx950_preshuffle"])
def test_scales_that_the_package_made_too_small_are_refused(framework, rng, monkeypatch, layout):
    recipes = tilepose._quantize._RECIPES
    monkeypatch.setitem(recipes, "mxfp8", recipes["mxfp8"]._replace(block_cols=64))
    with pytest.raises(RuntimeError, match="scales"):
        tilepose.quantize_transpose(framework.put(numbers(rng, (8, 512))), "mxfp8", scale_layout=layout)


def test_empty_matrices(framework):
    result = tilepose.quantize_transpose(framework.put(np.zeros((0, 40), F32)), "mxfp8")
    assert [tuple(part.shape) for part in result[:4]] == [(0, 40), (0, 2), (40, 0), (40, 0)]
