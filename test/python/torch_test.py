"""tilepose.torch: values, gradients, and giving way to PyTorch."""
import pytest
import tilepose
import torch
from conftest import DEVICE
from tilepose.torch import from_channels_last, permute, to_channels_last
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

TRACERS = [lambda f, x: make_fx(f)(x), lambda f, x: torch.fx.symbolic_trace(f)]
if hasattr(torch.jit, "trace"):  # newer releases have none
    TRACERS.append(torch.jit.trace)


def numbers(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, generator=torch.Generator().manual_seed(1)).to(DEVICE)


def model(x, permute=permute):
    return torch.nn.functional.gelu(permute(x * 2, (2, 0, -2)))


def plain_model(x):
    return model(x, lambda x, axes: x.permute(axes).contiguous())


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
@pytest.mark.parametrize("function", [lambda x: permute(x, (1, -1, 0)), to_channels_last,
                                      lambda x: from_channels_last(x.transpose(1, 2)).conj()])
def test_gradients_of_every_kind(function, dtype):
    x = numbers(2, 3, 2, dtype=dtype).requires_grad_()
    assert torch.autograd.gradcheck(function, x, check_forward_ad=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(function, x)


def test_eager_calls_run_no_copy_of_pytorchs_either_way():
    x, gradient = numbers(3, 5, 7).requires_grad_(), numbers(7, 3, 5)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        y = permute(x, (2, 0, 1))
        found, = torch.autograd.grad(y, x, gradient)
    assert not {"aten::copy_", "aten::clone"} & {event.name for event in profile.events()}
    assert y.is_contiguous() and torch.equal(y, x.permute(2, 0, 1))
    assert found.is_contiguous() and torch.equal(found, gradient.permute(1, 2, 0))


@pytest.mark.parametrize("shape, layout",
                         [((2, 3, 5, 7), torch.channels_last), ((2, 3, 2, 5, 7), torch.channels_last_3d)])
def test_channels_last(shape, layout):
    x = numbers(*shape, dtype=torch.bfloat16)
    y = to_channels_last(x)
    assert torch.equal(y, x) and y.stride() == x.contiguous(memory_format=layout).stride()
    assert torch.equal(from_channels_last(y), x) and from_channels_last(y).is_contiguous()
    assert to_channels_last(y) is y and from_channels_last(x) is x


def test_bad_arguments():
    with pytest.raises(TypeError, match="torch.Tensor"):
        permute([1.0], (0,))
    with pytest.raises(ValueError, match="spatial axis"):
        to_channels_last(numbers(2, 3))
    with pytest.raises(ValueError, match="repeats an axis"):
        permute(numbers(2, 3).requires_grad_(), (0, 0))


@pytest.mark.parametrize("function", [to_channels_last, from_channels_last])
def test_too_few_axes_are_refused_when_compiled_or_traced_too(function):
    for wrapped in torch.compile(function, backend="eager"), make_fx(function):
        with pytest.raises(ValueError, match="spatial axis"):
            wrapped(numbers(2, 3))
    x = numbers(2, 3, 5)
    assert torch.equal(torch.compile(function, backend="eager", fullgraph=True)(x), x)
    assert torch.equal(torch.fx.symbolic_trace(function)(x), x)


def test_the_compiler_sees_one_graph_of_its_own_operators():
    graphs = []

    def record(graph, inputs):
        graphs.append(graph)
        return graph

    x = numbers(2, 3, 5)
    compiled = torch.compile(lambda x: from_channels_last(to_channels_last(model(x))), backend=record, fullgraph=True)
    assert torch.equal(compiled(x), plain_model(x))
    assert len(graphs) == 1 and "permute" in graphs[0].code and "tilepose" not in graphs[0].code


@pytest.mark.parametrize("backend", ["inductor" if DEVICE == "cuda" else "aot_eager"])
def test_compiled_training_with_dynamic_shapes(backend):
    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
    for shape in [(2, 3, 5), (7, 4, 6)]:
        x = numbers(*shape).requires_grad_()
        torch.testing.assert_close(*(torch.autograd.grad(run(x).square().sum(), x) for run in (compiled, plain_model)))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("trace", TRACERS)
def test_a_trace_holds_the_move(trace):
    x = numbers(2, 3, 5)
    assert torch.equal(trace(lambda x: model(x), x)(x + 1), plain_model(x + 1))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("trace", [trace for trace in TRACERS if trace is not TRACERS[0]])  # make_fx fixes the strides
def test_a_trace_converts_the_layout_that_its_example_lacked(trace):
    first = numbers(2, 3, 4, 5)
    last = first.contiguous(memory_format=torch.channels_last)
    assert trace(lambda x: to_channels_last(x), last)(first).stride() == last.stride()
    assert trace(lambda x: from_channels_last(x), first)(last).stride() == first.stride()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("trace", [trace for trace in TRACERS if trace is not TRACERS[1]])  # a proxy is no array
def test_a_plain_call_refuses_a_trace_that_would_lack_it(trace):
    with pytest.raises(ValueError, match="tracing"):
        trace(lambda x: tilepose.permute(x, (1, 0)), numbers(2, 3))


@pytest.mark.filterwarnings("ignore")
def test_a_plain_call_runs_between_compiled_graphs():
    compiled = torch.compile(lambda x: tilepose.permute(x * 2, (1, 0)) + 1, backend="aot_eager")
    for x in [numbers(2, 3), numbers(2, 3) + 5]:
        assert torch.equal(compiled(x), x.T * 2 + 1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_plain_call_refuses_to_lose_a_tangent():
    x = numbers(2, 3)
    with forward_ad.dual_level():
        assert torch.equal(tilepose.contiguous(x), x)
        with pytest.raises(ValueError, match="gradient"):
            tilepose.contiguous(forward_ad.make_dual(x, x))


@pytest.mark.parametrize("rows_before", [0, 3])
def test_a_gradient_of_zeros_that_has_no_memory(rows_before):
    x = numbers(2, 3).requires_grad_()
    torch.cat([numbers(rows_before, 2), permute(x, (1, 0))]).sgn().sum().backward()
    assert torch.equal(x.grad, torch.zeros_like(x))


def test_lazy_and_meta_tensors_move_as_in_pytorch():
    z = numbers(2, 3, dtype=torch.complex128)
    for x in [z.mH, z.conj().imag, z.clone().requires_grad_().conj()]:
        assert torch.equal(permute(x, (1, 0)), x.T)
    assert permute(z.to("meta"), (1, 0)).stride() == (2, 1)


def test_a_parameter_transposed_in_place_is_usable_with_gradients():
    weight = torch.nn.Parameter(numbers(3, 5))
    with torch.no_grad():
        turned = tilepose.transpose_in_place(weight)
    assert torch.equal(turned * 2, numbers(3, 5).T * 2)


def test_vmap():
    x = numbers(4, 2, 3, 5)
    assert torch.equal(torch.vmap(model)(x), torch.vmap(plain_model)(x))


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_parameters_move_where_no_gradient_is_wanted(mode):
    weight = torch.nn.Parameter(numbers(3, 5))
    with mode():
        assert torch.equal(tilepose.permute(weight, (1, 0), torch.empty_like(weight.T)), weight.T)


@pytest.mark.parametrize("write", [lambda x: tilepose.contiguous(torch.ones_like(x), x), tilepose.transpose_in_place])
def test_autograd_notices_a_write_to_a_saved_tensor(write):
    saved = numbers(3, 5)
    loss = (numbers(3, 5).requires_grad_() * saved).sum()
    write(saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
