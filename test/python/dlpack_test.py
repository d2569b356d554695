"""The protocol's corners, with a producer that is made here."""
import ctypes as c

import numpy as np
import pytest
import tilepose
from conftest import ON_GPU, assert_same

pytestmark = pytest.mark.skipif(ON_GPU, reason="the producer's memory is on the CPU")
DELETER = c.CFUNCTYPE(None, c.c_void_p)
new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(("PyCapsule_New", c.pythonapi))
name_of = c.PYFUNCTYPE(c.c_char_p, c.py_object)(("PyCapsule_GetName", c.pythonapi))


class Tensor(c.Structure):
    _fields_ = [("data", c.c_void_p), ("device", c.c_int32 * 2), ("ndim", c.c_int32), ("code", c.c_uint8),
                ("bits", c.c_uint8), ("lanes", c.c_uint16), ("shape", c.POINTER(c.c_int64)),
                ("strides", c.POINTER(c.c_int64)), ("byte_offset", c.c_uint64)]


class Unversioned(c.Structure):
    _fields_ = [("tensor", Tensor), ("context", c.c_void_p), ("deleter", DELETER)]


class Versioned(c.Structure):
    _fields_ = [("version", c.c_uint32 * 2), ("context", c.c_void_p), ("deleter", DELETER), ("flags", c.c_uint64),
                ("tensor", Tensor)]


class Producer:
    """A dense int16 array with null strides, whose first element is 64 bytes after its pointer."""

    def __init__(self, values, device=1, bits=16, lanes=1, flags=0, major=1, has_deleter=True):
        self.values, self.device, self.released = values, device, 0
        self.shape = (c.c_int64 * values.ndim)(*values.shape)
        self.deleter = DELETER(self.release) if has_deleter else DELETER()
        tensor = Tensor(values.ctypes.data - 64, (device, 0), values.ndim, 0, bits, lanes, self.shape, None, 64)
        self.managed = Versioned((major, 0), None, self.deleter, flags, tensor)

    def release(self, _):
        self.released += 1

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, *, stream, max_version):
        assert stream is None and max_version[0] == 1
        self.capsule = new_capsule(c.addressof(self.managed), b"dltensor_versioned", None)
        return self.capsule


class OldProducer(Producer):
    def __dlpack__(self, *, stream):
        self.old = Unversioned(self.managed.tensor, None, self.deleter)
        self.capsule = new_capsule(c.addressof(self.old), b"dltensor", None)
        return self.capsule


def matrix():
    return np.arange(35, dtype=np.int16).reshape(5, 7)


@pytest.mark.parametrize("kind, used", [(Producer, b"used_dltensor_versioned"), (OldProducer, b"used_dltensor")])
def test_a_capsule_is_renamed_and_released_once(kind, used):
    x, out = kind(matrix()), kind(np.zeros((7, 5), np.int16))
    assert tilepose.permute(x, (1, 0), out) is out
    assert_same(out.values, matrix().T)
    assert [(name_of(each.capsule), each.released) for each in (x, out)] == [(used, 1)] * 2


def test_lanes_and_no_deleter():
    x, out = (Producer(values, bits=8, lanes=2, has_deleter=False) for values in (matrix(), np.zeros((7, 5), np.int16)))
    assert_same(tilepose.permute(x, (1, 0), out).values, matrix().T)


@pytest.mark.parametrize("error, cause, fault", [
    (ValueError, "read-only", {"flags": 1}), (ValueError, "read-only", {"flags": 2}),
    (TypeError, "DLPack 2", {"major": 2}), (TypeError, "no whole bytes", {"bits": 4})])
def test_a_refused_tensor_is_released_too(error, cause, fault):
    out = Producer(np.zeros((5, 7), np.int16), **fault)
    with pytest.raises(error, match=cause):
        tilepose.contiguous(matrix(), out)
    assert out.released == 1 and not out.values.any()


@pytest.mark.parametrize("device, place", [(2, "a CUDA device"), (10, "a ROCm device"), (8, "type 8")])
def test_the_wrong_kind_of_device(device, place):
    with pytest.raises(ValueError, match=f"x is on .*{place}.*emulator"):
        tilepose.contiguous(Producer(matrix(), device), matrix())


def test_an_unknown_framework_cannot_allocate():
    with pytest.raises(TypeError, match="pass `out`"):
        tilepose.contiguous(Producer(matrix()))
