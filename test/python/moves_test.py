"""The calls that move bits, byte for byte against NumPy."""
import numpy as np
import pytest
import tilepose
from conftest import ON_GPU, CuPy, NumPy, assert_same, random_bits

TYPES = ["bool", "int8", "uint8", "int16", "float16", "bfloat16", "int32", "float32", "int64", "float64", "complex64",
         "complex128", "float8_e4m3fn", "float8_e5m2"]


def types_of(framework):
    return [name for name in TYPES if not (isinstance(framework, CuPy) and name.startswith("float8"))]


def random_view(rng, framework, base):
    """The same view of a NumPy array and of its copy in the framework."""
    steps = [1, 1, 2, 3] + [-1, -2] * framework.flips
    cuts = tuple(slice(int(rng.integers(0, 2)) or None, None, int(rng.choice(steps))) for _ in base.shape)
    expected, array = base[(*cuts, ...)], framework.put(base)[(*cuts, ...)]
    if base.ndim > 1 and rng.random() < 0.5:
        expected, array = expected.swapaxes(0, -1), array.swapaxes(0, -1)
    if rng.random() < 0.25:
        shape = (*expected.shape, 3)
        expected, array = np.broadcast_to(expected[..., None], shape), framework.broadcast(array[..., None], shape)
    return expected, array


def test_any_view_of_any_type_in_any_order(framework, rng):
    for turn in range(150 if framework.is_mutable else 28):
        types = types_of(framework)
        rank = int(rng.integers(0, 5))
        shape = tuple(rng.choice([1, 2, 3, 5, 7, 16, 31] if rank > 2 else [1, 2, 13, 64, 131], rank).tolist())
        base = random_bits(rng, shape, types[turn % len(types)])
        expected, x = random_view(rng, framework, base)
        axes = rng.permutation(expected.ndim)
        y = tilepose.permute(x, (axes - expected.ndim * (turn % 2)).tolist())
        assert type(y) is type(x)
        assert_same(framework.get(y), expected.transpose(axes))
        assert_same(framework.get(tilepose.contiguous(x)), expected)


def test_the_result_is_new_and_dense(mutable, rng):
    values = random_bits(rng, (3, 5), "int32")
    x = mutable.put(values)
    y = tilepose.contiguous(x)
    y.reshape(-1)[:] = 0  # a copy, unless y is dense
    assert not mutable.get(y).any()
    assert_same(mutable.get(x), values)


def test_results_do_not_share_memory(framework):
    for shape in [(), (1,), (2, 3)]:
        results = [tilepose.contiguous(framework.put(np.full(shape, n, np.int32))) for n in (1, 2)]
        assert [framework.get(y).max() for y in results] == [1, 2]


@pytest.mark.parametrize("shape", [(0, 3, 5), (3, 0, 5), (3, 5, 0)])
def test_empty_arrays(framework, shape):
    x = framework.put(np.zeros(shape, np.float32))
    assert tuple(tilepose.permute(x, (2, 0, 1)).shape) == (shape[2], *shape[:2])


def test_out_may_have_gaps_which_stay(mutable, rng):
    values, expected = random_bits(rng, (2, 3, 7, 11), "float16"), random_bits(rng, (4, 9, 11, 5), "float16")
    memory = mutable.put(expected)
    out = memory[1:3, 1:8, :, 1:4]
    assert tilepose.convert_layout(mutable.put(values), "NCHW", "nhwc", out) is out
    expected[1:3, 1:8, :, 1:4] = values.transpose(0, 2, 3, 1)
    assert_same(mutable.get(memory), expected)


def test_x_and_out_may_be_of_two_frameworks(framework, mutable, rng):
    values = random_bits(rng, (67, 131), "float32")
    out = tilepose.permute(framework.put(values), (1, 0), out=mutable.put(np.zeros((131, 67), np.float32)))
    assert_same(mutable.get(out), values.T)


def test_axes_may_be_any_sequence_of_integers(framework):
    x = framework.put(np.zeros((2, 3), np.float32))
    for axes in [[1, 0], range(1, -1, -1), np.array([1, 0]), (np.int32(1), np.int64(0))]:
        assert tuple(tilepose.permute(x, axes).shape) == (3, 2)


def test_a_field_of_packed_records_has_strides_of_no_whole_elements(rng):
    framework = CuPy() if ON_GPU else NumPy()
    memory = random_bits(rng, (7, 11, 12), "uint8")
    field = framework.put(memory)[..., :8].view("complex64")[..., 0]
    assert_same(framework.get(tilepose.permute(field, (1, 0))), memory[..., :8].view("complex64")[..., 0].T)


@pytest.mark.skipif(ON_GPU, reason="NumPy's arrays are on the CPU")
@pytest.mark.parametrize("dtype", [">f4", "datetime64[s]", "S3", [("a", "u1"), ("b", "<f4")]])
def test_types_that_dlpack_lacks(dtype, rng):
    x = random_bits(rng, (5, 7), dtype)[::-1]
    assert_same(tilepose.permute(x, (1, 0)), x.T)
    assert_same(tilepose.permute(x.view(np.matrix), (1, 0)), x.T)


def test_4_bit_elements(framework, rng):
    square = framework.put(np.uint8([[0x10], [0x32]]))
    assert framework.get(tilepose.transpose_4bit(square)).tolist() == [[0x20], [0x31]]
    for shape in [(2, 3), (262, 67), (2, 3, 14, 5), (0, 4, 3), (4, 0)]:
        values = random_bits(rng, shape, "uint8")
        halves = np.stack([values & 15, values >> 4], -1).reshape(*shape[:-1], 2 * shape[-1]).swapaxes(-1, -2)
        expected = halves[..., 0::2] | halves[..., 1::2] << 4
        assert_same(framework.get(tilepose.transpose_4bit(framework.put(values))), expected)
        strided = framework.put(values.repeat(2, -1))[..., ::2]
        assert_same(framework.get(tilepose.transpose_4bit(strided)), expected)


@pytest.mark.parametrize("dtype", ["uint8", "bfloat16", "float32", "complex64", "complex128"])
def test_in_place(mutable, rng, dtype):
    for shape in [(2, 3, 7, 11), (131, 131), (3, 40009), (1, 5), (0, 3, 5)]:
        values = random_bits(rng, shape, dtype)
        x = mutable.put(values)
        y = tilepose.transpose_in_place(x)
        assert_same(mutable.get(y), values.swapaxes(-1, -2))
        assert mutable.get(x).tobytes() == mutable.get(y).tobytes()
