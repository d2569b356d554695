"""On a GPU: the framework's current stream, and graphs."""
import numpy as np
import pytest
import tilepose
import torch
from conftest import ON_GPU, CuPy, Jax

pytestmark = pytest.mark.skipif(not ON_GPU, reason="the emulator has no streams")
SHAPE = (1031, 2053)


def keep_busy(stream):
    """For some tens of milliseconds, so that work on any other stream would overtake this one's."""
    with torch.cuda.stream(stream):
        torch.cuda._sleep(100_000_000)


def every_call(x):
    """Each gives an array in which every byte depends on `x`."""
    scale = tilepose.contiguous(x[:, 0])
    return [tilepose.permute(x, (1, 0)), tilepose.transpose_in_place(tilepose.contiguous(x)),
            tilepose.convert_layout(x, "CW", "WC", dtype="float16", scale=scale, bias=scale),
            *tilepose.quantize_transpose(x, "nvfp4")[:4]]


def as_bytes(arrays):
    return [torch.from_dlpack(each).view(torch.uint8).cpu().numpy().tobytes() for each in arrays]


@pytest.fixture(params=["torch", "cupy"])
def case(request):
    """A stream that waits for no other, a scope that makes it current, zeros, other values, and what those give."""
    stream = torch.cuda.Stream()
    x, values = torch.zeros(SHAPE, device="cuda"), torch.randn(SHAPE, device="cuda")
    scope = torch.cuda.stream(stream)
    if request.param == "cupy":
        cupy = CuPy().cupy
        x, values, scope = cupy.from_dlpack(x), cupy.from_dlpack(values), cupy.cuda.Stream(non_blocking=True)
        stream = torch.cuda.ExternalStream(scope.ptr)
    expected = as_bytes(every_call(values))
    with scope:  # loads the kernels and fills the stream's pool, either of which could wait for the device
        x[...] = x * 0
        every_call(x)
    torch.cuda.synchronize()
    return stream, scope, x, values, expected


def test_a_side_stream_that_is_still_producing_the_input(case):
    stream, scope, x, values, expected = case
    keep_busy(stream)
    with scope:
        x[...] = values
        results = every_call(x)
    assert not stream.query(), "the calls must not wait"
    stream.synchronize()
    assert as_bytes(results) == expected


def test_a_graph_replays_on_new_values(case):
    stream, scope, x, values, expected = case
    if isinstance(x, torch.Tensor):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = every_call(x)
        replay = graph.replay
    else:
        with scope:
            scope.begin_capture()
            results = every_call(x)
            replay = scope.end_capture().launch
    x[...] = values
    torch.cuda.synchronize()
    replay()
    torch.cuda.synchronize()
    assert as_bytes(results) == expected


def test_the_input_of_another_framework_is_waited_for():
    stream, x, out = torch.cuda.Stream(), torch.zeros(SHAPE, device="cuda"), CuPy().cupy.zeros(SHAPE, "float32")
    torch.cuda.synchronize()
    keep_busy(stream)
    with torch.cuda.stream(stream):
        tilepose.contiguous(x.fill_(3), out)
    assert (out == 3).all()


def test_jax_is_still_computing_the_input():
    jax = Jax().jax
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 2000, lambda _, x: x + 1, x, unroll=False))
    for start in (0, 1):
        x = slow(jax.numpy.full(SHAPE, start, "float32"))
        assert (np.array(tilepose.permute(x, (1, 0)) + 1) == start + 2001).all()
