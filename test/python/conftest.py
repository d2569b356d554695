"""Each framework behind one interface, with its arrays where the installed backend wants them."""
import os

import ml_dtypes  # noqa: F401 (NumPy learns the narrow types' names)
import numpy as np
import pytest
import tilepose
import torch

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
ON_GPU = tilepose.backend != "emulator"
DEVICE = "cuda" if ON_GPU else "cpu"


class NumPy:
    is_mutable = flips = True
    has_narrow_types = False

    def put(self, values):
        return values.copy()

    def get(self, array):
        return np.array(array)

    def broadcast(self, array, shape):
        return np.broadcast_to(array, shape)


class CuPy(NumPy):
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")

    def put(self, values):
        return self.cupy.array(values)

    def get(self, array):
        return array.get()

    def broadcast(self, array, shape):
        return self.cupy.broadcast_to(array, shape)


class Jax(NumPy):
    is_mutable = False
    has_narrow_types = True

    def __init__(self):
        self.jax = pytest.importorskip("jax")
        self.jax.config.update("jax_enable_x64", True)

    def put(self, values):
        return self.jax.numpy.array(values)

    def broadcast(self, array, shape):
        return self.jax.numpy.broadcast_to(array, shape)


class PyTorch(NumPy):
    flips = False
    has_narrow_types = True

    def put(self, values):
        as_bytes = torch.tensor(np.frombuffer(values.tobytes(), np.uint8), device=DEVICE)
        dtype = getattr(torch, values.dtype.name)
        return (as_bytes.view(dtype) if values.size else as_bytes.new_empty(0, dtype=dtype)).reshape(values.shape)

    def get(self, array):
        dense = array.detach().cpu().clone(memory_format=torch.contiguous_format)
        dtype = str(array.dtype).removeprefix("torch.").replace("float4_e2m1fn_x2", "uint8")
        as_bytes = torch.empty(0, dtype=torch.uint8).set_(dense.untyped_storage())
        return as_bytes.numpy().view(dtype).reshape(array.shape)

    def broadcast(self, array, shape):
        return array.expand(shape)


FRAMEWORKS = [PyTorch, CuPy, Jax] if ON_GPU else [NumPy, PyTorch, Jax]


@pytest.fixture(params=FRAMEWORKS, ids=lambda kind: kind.__name__)
def framework(request):
    return request.param()


@pytest.fixture(params=[kind for kind in FRAMEWORKS if kind.is_mutable], ids=lambda kind: kind.__name__)
def mutable(request):
    return request.param()


@pytest.fixture
def rng():
    return np.random.default_rng(int(os.environ.get("TILEPOSE_TEST_SEED", 1)))


def random_bits(rng, shape, dtype):
    dtype = np.dtype(dtype)
    bits = rng.integers(0, 2 if dtype == bool else 256, int(np.prod(shape)) * dtype.itemsize, np.uint8)
    return bits.view(dtype).reshape(shape)


def assert_same(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert found.tobytes() == expected.tobytes()
