"""Bad input raises an error that names the cause, and nothing is written."""
import numpy as np
import pytest
import tilepose
import torch
from conftest import DEVICE, ON_GPU, Jax, assert_same
from tilepose import contiguous, convert_layout, permute, quantize_transpose, transpose_4bit, transpose_in_place
from torch.testing._internal.two_tensor import TwoTensor

# `x` is a 4x6 matrix of float32, `out` is 6x4, and `new` makes other arrays.
REFUSALS = [
    (ValueError, "repeats an axis", lambda x, out, new: permute(x, (0, 0), out)),
    (ValueError, "axes has 3 values", lambda x, out, new: permute(x, (0, 1, 2), out)),
    (ValueError, "is no axis", lambda x, out, new: permute(x, (0, 2), out)),
    (TypeError, "sequence of 64-bit integers", lambda x, out, new: permute(x, (1.0, 0), out)),
    (TypeError, "sequence of 64-bit integers", lambda x, out, new: permute(x, None, out)),
    (TypeError, "sequence of 64-bit integers", lambda x, out, new: permute(x, (2**64, 0), out)),
    (ValueError, r"shape of out is \(6, 4\)", lambda x, out, new: contiguous(x, out)),
    (TypeError, "dtype of out is float32", lambda x, out, new: permute(new((4, 6), "int32"), (1, 0), out)),
    (TypeError, "dtype of out is float32", lambda x, out, new: permute(x, (1, 0), out, dtype="float16")),
    (TypeError, "cannot cast.* int32", lambda x, out, new: permute(new((4, 6), "int32"), (1, 0), out, dtype="float32")),
    (TypeError, "cannot cast float32 to int64", lambda x, out, new: contiguous(x, dtype="int64")),
    (TypeError, "float33", lambda x, out, new: contiguous(x, dtype="float33")),
    (TypeError, "'half'.*such as 'float16'", lambda x, out, new: contiguous(x, dtype="half")),
    (ValueError, "overlaps", lambda x, out, new: permute(out.reshape(4, 6), (1, 0), out)),
    (TypeError, "x is no array", lambda x, out, new: permute([[1.0] * 6] * 4, (1, 0), out)),
    (TypeError, "x is no array", lambda x, out, new: contiguous(None)),
    (TypeError, "x is no array", lambda x, out, new: contiguous(np.float32(1))),
    (TypeError, "out is no array", lambda x, out, new: permute(x, (1, 0), bytearray(96))),
    (ValueError, "same distinct letters", lambda x, out, new: convert_layout(x, "CW", "WH", out)),
    (ValueError, "has 3 letters", lambda x, out, new: convert_layout(x, "CHW", "HWC", out)),
    (TypeError, "must be strings", lambda x, out, new: convert_layout(x, (1, 0), "WC", out)),
    (ValueError, "lacks", lambda x, out, new: convert_layout(x, "HW", "WH", out, channels=4)),
    (ValueError, "already has 4", lambda x, out, new: convert_layout(x, "CW", "WC", out, channels=3)),
    (ValueError, "both", lambda x, out, new: convert_layout(x, "CW", "WC", out, scale=new(4))),
    (ValueError, r"bias must.*\(4,\)",
     lambda x, out, new: convert_layout(x, "CW", "WC", out, scale=new(4), bias=new(3))),
    (ValueError, "dense", lambda x, out, new: convert_layout(x, "CW", "WC", out, scale=new(8)[::2], bias=new(4))),
    (TypeError, "scale is no array", lambda x, out, new: convert_layout(x, "CW", "WC", out, scale=2, bias=new(4))),
    (ValueError, "overlaps out", lambda x, out, new: convert_layout(x, "CW", "WC", out, scale=out[5], bias=new(4))),
    (TypeError, "cannot pad int64", lambda x, out, new: convert_layout(new((3, 5), "int64"), "CW", "WC", channels=4)),
    (TypeError, "takes bytes", lambda x, out, new: transpose_4bit(x)),
    (TypeError, "each hold two", lambda x, out, new: transpose_4bit(new((4, 2), "bool"))),
    (ValueError, "even", lambda x, out, new: transpose_4bit(new((3, 2), "uint8"))),
    (ValueError, "dense", lambda x, out, new: transpose_4bit(new((4, 2), "uint8"), new((4, 4), "uint8")[:, :2])),
    (ValueError, "two axes", lambda x, out, new: transpose_in_place(out[0])),
    (ValueError, "dense", lambda x, out, new: transpose_in_place(out[:, :3])),
    (ValueError, "'mxfp8'", lambda x, out, new: quantize_transpose(x, "fp8")),
    (ValueError, "takes no scale", lambda x, out, new: quantize_transpose(x, "mxfp8", scale=new(1))),
    (ValueError, "one number", lambda x, out, new: quantize_transpose(x, "tensor", amax=out)),
    (ValueError, "overlaps", lambda x, out, new: quantize_transpose(out, "tensor", amax=out[0, :1])),
    (ValueError, "overlaps", lambda x, out, new: quantize_transpose(out.T, "tensor", amax=out[0, :1])),
    (TypeError, "cannot quantise float64", lambda x, out, new: quantize_transpose(new((4, 6), "float64"), "mxfp8")),
]


@pytest.mark.parametrize("error, cause, call", REFUSALS)
def test_bad_arguments(mutable, error, cause, call):
    def new(shape, dtype="float32"):
        return mutable.put(np.ones(shape, dtype))

    before = np.arange(24, dtype=np.float32).reshape(6, 4)
    out = mutable.put(before)
    with pytest.raises(error, match=cause):
        call(new((4, 6)), out, new)
    assert_same(mutable.get(out), before)


def test_an_out_that_overlaps_itself():
    out = torch.zeros(3, device=DEVICE)
    with pytest.raises(ValueError, match="overlaps itself"):
        contiguous(torch.ones(2, 3, device=DEVICE), out.expand(2, 3))
    assert not out.any()


def test_jax_arrays_are_read_only():
    framework = Jax()
    x, out = framework.put(np.ones((2, 3), np.float32)), framework.put(np.zeros((2, 3), np.float32))
    for call in [lambda: contiguous(x, out), lambda: transpose_in_place(out)]:
        with pytest.raises(ValueError, match="read-only"):
            call()
    assert not framework.get(out).any()
    with pytest.raises((TypeError, ValueError)):
        framework.jax.jit(contiguous)(x)


@pytest.mark.skipif(ON_GPU, reason="NumPy's arrays are on the CPU")
def test_numpys_own_faults():
    out = np.zeros((2, 3), np.float32)
    out.flags.writeable = False
    for call in [lambda: contiguous(np.ones_like(out), out), lambda: transpose_in_place(out)]:
        with pytest.raises(ValueError, match="read-only"):
            call()
    masked = np.ma.masked_equal(np.arange(6).reshape(2, 3), 1)
    for call in [contiguous, transpose_in_place]:
        with pytest.raises(ValueError, match="masked"):
            call(masked)
    assert masked.data.tolist() == [[0, 1, 2], [3, 4, 5]]
    with pytest.raises(TypeError, match="Python objects"):
        contiguous(np.array([None]))
    with pytest.raises(TypeError, match=">f4"):
        contiguous(np.ones(3, ">f4"), dtype="float16")
    with pytest.raises(ValueError, match="no whole number"):
        contiguous(np.zeros(3, [("a", "u1"), ("b", "f4")])["b"], dtype="float16")


def freed_slice(x):
    whole = torch.stack([x, x])
    second = whole[1]
    whole.untyped_storage().resize_(0)
    return second


@pytest.mark.parametrize("cause, make", [
    ("no memory", freed_slice), ("no memory", lambda x: TwoTensor(x, x)),
    ("no memory", lambda x: TwoTensor(torch.stack([x, x]), torch.stack([x, x]))[1]),
    ("conjugated", lambda x: x.conj()), ("negated", lambda x: x.conj().imag),
    ("gradient", lambda x: x.requires_grad_()),
    ("DLPack", lambda x: x.to_sparse()), ("meta", lambda x: x.to("meta"))])
def test_tensors_whose_memory_is_not_all_of_them(cause, make):
    tensor = make(torch.ones(2, 3, dtype=torch.complex64, device=DEVICE))
    plain = torch.zeros(2, 3, dtype=tensor.dtype, device=DEVICE)
    for call in [lambda: contiguous(tensor), lambda: contiguous(tensor, plain), lambda: contiguous(plain, tensor)]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert not plain.any()


@pytest.mark.skipif(not ON_GPU, reason="dlpack_test.py has the emulator's case")
def test_arrays_on_the_cpu():
    on_gpu = torch.zeros(3, device=DEVICE)
    for on_cpu in [np.ones(3, np.float32), torch.ones(3), torch.ones(3).pin_memory()]:
        for arrays in [(on_cpu, on_gpu), (on_gpu, on_cpu), (on_cpu,)]:
            with pytest.raises(ValueError, match=f"on the CPU.*{tilepose.backend}"):
                contiguous(*arrays)
    assert not on_gpu.any()
