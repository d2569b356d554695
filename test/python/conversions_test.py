"""Casting, normalising and padding. The values are such that every step but the last rounding is exact."""
import itertools

import numpy as np
import pytest
import tilepose
import torch
from conftest import DEVICE, CuPy, assert_same

FLOATS = ["float16", "bfloat16", "float32"]
CASTS = [*itertools.permutations(FLOATS, 2), *itertools.product(["uint8"], FLOATS), ("float64", "float32"),
         ("float32", "float64"), *itertools.product(FLOATS, ["float8_e4m3fn", "float8_e5m2"])]


def images(rng, dtype):
    return (rng.integers(0, 256 * 16, (2, 13, 17, 3)) / 16).astype(dtype)


@pytest.mark.parametrize("source, target", CASTS)
def test_casts(framework, rng, source, target):
    if isinstance(framework, CuPy) and target.startswith("float8"):
        pytest.skip("CuPy has no fp8")
    values = images(rng, source)
    y = tilepose.permute(framework.put(values), (0, 3, 1, 2), dtype=target)
    assert_same(framework.get(y), values.transpose(0, 3, 1, 2).astype(np.float32).astype(target))


@pytest.mark.parametrize("dtype", [torch.float16, np.float16, np.dtype("f2"), "float16"])
def test_a_type_may_be_spelled_in_any_frameworks_way(dtype):
    x = torch.tensor([1.5, -2.0], device=DEVICE)
    out = torch.zeros(2, dtype=torch.float16, device=DEVICE)
    assert torch.equal(tilepose.contiguous(x, dtype=dtype), x.half())
    assert torch.equal(tilepose.contiguous(x, out, dtype=dtype), x.half())


@pytest.mark.parametrize("source, target", list(itertools.product(["uint8", *FLOATS], FLOATS)))
@pytest.mark.parametrize("normalises, channels", [(True, None), (True, 8), (False, 4)])
def test_normalising_and_padding(framework, rng, source, target, normalises, channels):
    values = images(rng, source)
    scale, bias = np.float32([0.5, -0.375, 3]), np.float32([1, 0.25, -100])
    factors = {"scale": framework.put(scale), "bias": framework.put(bias)} if normalises else {}
    y = tilepose.convert_layout(framework.put(values), "NHWC", "NCHW", dtype=target, channels=channels, fill=-2,
                                **factors)
    expected = np.full((2, 13, 17, channels or 3), -2, np.float32)
    expected[..., :3] = values.astype(np.float32) * scale + bias if normalises else values
    assert_same(framework.get(y), expected.astype(target).transpose(0, 3, 1, 2))


@pytest.mark.parametrize("dtype, fill", [("uint8", 255), ("int8", -3), ("float64", 0.1)])
def test_padding_alone_keeps_the_type(framework, rng, dtype, fill):
    values = rng.integers(0, 100, (3, 5, 7)).astype(dtype)
    y = tilepose.convert_layout(framework.put(values), "CHW", "HWC", channels=4, fill=fill)
    assert_same(framework.get(y), np.pad(values.transpose(1, 2, 0), [(0, 0), (0, 0), (0, 1)], constant_values=fill))
