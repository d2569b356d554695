"""The peers. Each checks its result and returns the milliseconds of one call."""

import contextlib
import ctypes
import math
import statistics
import tempfile
from pathlib import Path
from typing import Any, Callable, Sequence

import torch

from peer_case import Case, Unsupported
from peer_problem import (DEVICE, GRAPH_CALLS, REPEATS, ROUNDS, TYPES, Problem, Tensors, inputs_of, time_ms,
                          torch_function)


class Peer:
    """The constructor raises if the peer is not installed."""

    timings = ["stream"]
    takes_views = False

    def __init__(self) -> None:
        if not torch.cuda.is_available():
            raise RuntimeError("PyTorch finds no GPU")
        self.version = str(torch.__version__)

    def milliseconds(self, problem: Problem) -> float:
        raise NotImplementedError


def replayed_ms(function: Callable[..., Tensors], problem: Problem) -> float:
    """From a graph, so that Python's overhead does not count."""
    function(*problem.inputs)  # compiles, tunes and loads, none of which can be captured
    turns = problem.turns()
    calls = REPEATS if problem.case.timing == "stream" else math.ceil(GRAPH_CALLS / len(turns)) * len(turns)
    outputs: list[Tensors] = [[] for _ in turns]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for call in range(calls):
            turn = call % len(turns)
            outputs[turn] = []  # so that the call gets this turn's memory again
            outputs[turn] = function(*turns[turn])
    graph.replay()
    problem.check(outputs[-1])
    ms = time_ms(graph.replay, repeats=1)
    if problem.case.timing != "stream" and ms < 10:  # a longer graph gains nothing from repeats
        ms = time_ms(graph.replay)
    return ms / calls


class Eager(Peer):
    timings = ["stream", "graph", "cold"]
    takes_views = True

    def function(self, case: Case) -> Callable[..., Tensors]:
        return torch_function(case)

    def milliseconds(self, problem: Problem) -> float:
        return replayed_ms(self.function(problem.case), problem)


class Compiled(Eager):
    def __init__(self) -> None:
        super().__init__()
        torch.compile(lambda x: x + 1)(torch.ones(8, device=DEVICE))  # loads the compiler before this peer's turn

    def function(self, case: Case) -> Callable[..., Tensors]:
        torch.compiler.reset()  # after a few shapes of one function it would stop compiling
        compiled: Callable[..., Tensors] = torch.compile(torch_function(case), dynamic=False, fullgraph=True)
        return compiled

    def fill_cache(self, case: Case) -> None:
        self.function(case)(*inputs_of(case))


class Xla(Peer):
    """XLA has a stream of its own, so its kernel times come from a profiler trace."""

    def __init__(self) -> None:
        super().__init__()
        import jax
        jax.config.update("jax_enable_x64", True)
        jax.devices("gpu")
        self.jax = jax
        self.version = f"JAX {jax.__version__}"

    def milliseconds(self, problem: Problem) -> float:
        if problem.case.op != "move":
            raise Unsupported("plain moves only")
        jax, perm = self.jax, problem.case.perm
        x = jax.dlpack.from_dlpack(problem.inputs[0])
        function = jax.jit(lambda array: array.transpose(perm))
        problem.check([torch.from_dlpack(function(x).block_until_ready())])
        with tempfile.TemporaryDirectory() as folder:
            with jax.profiler.trace(folder):
                for _ in range(ROUNDS * REPEATS):
                    function(x).block_until_ready()
            trace = jax.profiler.ProfileData.from_file(str(next(Path(folder).rglob("*.xplane.pb"))))
            # The other lines of a GPU's plane repeat the events of its streams.
            events = sorted((event.start_ns, event.duration_ns)
                            for plane in trace.planes if plane.name.startswith("/device:GPU")
                            for line in plane.lines if line.name.startswith("Stream") for event in line.events)
        per_round, left_over = divmod(len(events), ROUNDS)
        if not per_round or left_over:
            raise RuntimeError(f"the trace has {len(events)} kernels for {ROUNDS * REPEATS} calls")
        rounds = [sum(ns for _, ns in events[first:first + per_round]) for first in range(0, len(events), per_round)]
        return float(statistics.median(rounds)) / REPEATS / 1e6


class NvidiaLibrary(Peer):
    """Called through its C interface. cuDNN and cuBLAS are the copies that PyTorch has loaded."""

    library: ctypes.CDLL

    def __init__(self) -> None:
        super().__init__()
        if torch.version.cuda is None:
            raise RuntimeError("it is for NVIDIA GPUs")
        torch.cuda.synchronize()  # makes the context

    def call(self, name: str, *arguments: Any) -> None:
        status = getattr(self.library, name)(*arguments)
        if status:
            raise RuntimeError(f"{name} returned status {status}")

    def create(self, name: str) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self.call(name, ctypes.byref(handle))
        return handle

    @staticmethod
    def operands(problem: Problem) -> tuple[torch.Tensor, Any, Any, Any, Any]:
        """A zeroed output, and the pointers to 1, the input, 0 and that output."""
        output = torch.zeros_like(problem.expected[0])
        real = ctypes.c_double if problem.case.dtype == "fp64" else ctypes.c_float
        return (output, ctypes.pointer(real(1)), ctypes.c_void_p(problem.inputs[0].data_ptr()),
                ctypes.pointer(real(0)), ctypes.c_void_p(output.data_ptr()))


class Cudnn(NvidiaLibrary):
    """cudnnTransformTensor, with the axes named in the input's order or the output's, whichever is faster."""

    TYPES = {"fp32": 0, "fp64": 1, "fp16": 2, "int8": 3, "uint8": 3, "fp8": 3, "bf16": 9}

    def __init__(self) -> None:
        super().__init__()
        version = torch.backends.cudnn.version()
        if not version or version < 90000:
            raise RuntimeError("PyTorch has no cuDNN 9 or later")
        self.library = ctypes.CDLL(f"libcudnn.so.{version // 10000}")
        self.version = f"{version // 10000}.{version // 100 % 100}"
        self.handle = self.create("cudnnCreate")
        self.descriptors = [self.create("cudnnCreateTensorDescriptor") for _ in range(2)]

    def describe(self, descriptor: ctypes.c_void_p, tensor: torch.Tensor, dtype: str) -> None:
        """Extents of 1 go where they make a batched transpose read as NCHW to NHWC."""
        extents, strides = list(tensor.shape), list(tensor.stride())
        if len(extents) < 3:
            extents, strides = [1] + extents, [tensor.numel()] + strides
        while len(extents) < 4:
            strides.insert(-1, extents[-1] * strides[-1])
            extents.insert(-1, 1)
        array = ctypes.c_int * len(extents)
        self.call("cudnnSetTensorNdDescriptor", descriptor, self.TYPES[dtype], len(extents), array(*extents),
                  array(*strides))

    def milliseconds(self, problem: Problem) -> float:
        case = problem.case
        if case.op != "move" or case.dtype not in self.TYPES or len(case.shape) > 8 or math.prod(case.shape) >= 2**31:
            raise Unsupported("plain moves of its own types, up to rank 8 and 2^31 elements")
        output, one, source, zero, target = self.operands(problem)
        x, (x_descriptor, y_descriptor) = problem.inputs[0], self.descriptors
        inverse = sorted(range(len(case.perm)), key=case.perm.__getitem__)

        def transform() -> None:
            self.call("cudnnTransformTensor", self.handle, one, x_descriptor, source, zero, y_descriptor, target)

        times, refusals = [], []
        for x_view, y_view in ((x, output.permute(inverse)), (x.permute(case.perm), output)):
            output.zero_()
            try:
                self.describe(x_descriptor, x_view, case.dtype)
                self.describe(y_descriptor, y_view, case.dtype)
                transform()
            except RuntimeError as refusal:
                refusals.append(refusal)
                continue
            problem.check([output])
            times.append(time_ms(transform))
        if not times:
            raise refusals[0]
        return min(times)


class Geam(NvidiaLibrary):
    def __init__(self) -> None:
        super().__init__()
        self.library = ctypes.CDLL(f"libcublas.so.{str(torch.version.cuda).split('.')[0]}")
        self.version = f"CUDA {torch.version.cuda}"
        self.handle = self.create("cublasCreate_v2")

    def milliseconds(self, problem: Problem) -> float:
        case = problem.case
        if case.op != "move" or case.perm != (1, 0) or case.dtype not in ("fp32", "fp64") or max(case.shape) >= 2**31:
            raise Unsupported("fp32 and fp64 matrices only")
        output, one, source, zero, target = self.operands(problem)
        rows, cols = case.shape
        name = "cublasSgeam" if case.dtype == "fp32" else "cublasDgeam"
        transposed, plain = 1, 0

        def geam() -> None:  # column-major: the input is cols x rows and the output rows x cols
            self.call(name, self.handle, transposed, plain, rows, cols, one, source, cols, zero, target, rows, target,
                      rows)

        geam()
        problem.check([output])
        return time_ms(geam)


class Cutensor(NvidiaLibrary):
    """cutensorPermute with the default plan. 16-bit floats can be scaled in two precisions, and the faster counts."""

    timings = Eager.timings
    takes_views = True
    CODES = {"fp32": 0, "fp64": 1, "fp16": 2, "complex64": 4, "complex128": 5, "bf16": 14}  # cudaDataType_t
    PRECISIONS = {"fp32": ["32F"], "fp64": ["64F"], "fp16": ["32F", "16F"], "complex64": ["32F"],
                  "complex128": ["64F"], "bf16": ["32F", "16BF"]}
    IDENTITY, SCALAR_TYPE, DEFAULT_ALGORITHM, NO_JIT, NOT_SUPPORTED = 1, 1, -1, 0, 15  # from cutensor/types.h
    ALIGNMENT = 256

    def __init__(self) -> None:
        super().__init__()
        self.library = ctypes.CDLL("libcutensor.so.2")
        version = self.library.cutensorGetVersion()
        self.version = f"{version // 10000}.{version // 100 % 100}"
        self.handle = self.create("cutensorCreate")
        self.objects = contextlib.ExitStack()

    def make(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        """An object that lasts until the case has been timed."""
        made = ctypes.c_void_p()
        status = getattr(self.library, f"cutensorCreate{name}")(self.handle, ctypes.byref(made), *arguments)
        if status == self.NOT_SUPPORTED:
            raise Unsupported(f"not support this case in cutensorCreate{name}")
        if status:
            raise RuntimeError(f"cutensorCreate{name} returned status {status}")
        kind = "OperationDescriptor" if name == "Permutation" else name
        self.objects.callback(getattr(self.library, f"cutensorDestroy{kind}"), made)
        return made

    def describe(self, case: Case, axes: Sequence[int], strides: Sequence[int]) -> tuple[ctypes.c_void_p, Any]:
        """A descriptor and its modes, last axis first. A broadcast axis is left out."""
        modes = [axis for axis, stride in zip(axes, strides) if stride][::-1]
        array = ctypes.c_int64 * len(modes)
        descriptor = self.make("TensorDescriptor", len(modes), array(*(case.shape[axis] for axis in modes)),
                               array(*filter(None, reversed(strides))), self.CODES[case.dtype], self.ALIGNMENT)
        return descriptor, (ctypes.c_int32 * len(modes))(*modes)

    def function(self, problem: Problem, precision: str) -> Callable[..., Tensors]:
        case, expected = problem.case, problem.expected[0]
        operation = self.make("Permutation", *self.describe(case, range(len(case.shape)), case.input_strides),
                              self.IDENTITY, *self.describe(case, case.perm, expected.stride()),
                              ctypes.c_void_p.in_dll(self.library, f"CUTENSOR_COMPUTE_DESC_{precision}"))
        preference = self.make("PlanPreference", self.DEFAULT_ALGORITHM, self.NO_JIT)
        plan = self.make("Plan", operation, preference, ctypes.c_uint64(0))  # it needs no workspace
        scalar = ctypes.c_int()
        self.call("cutensorOperationDescriptorGetAttribute", self.handle, operation, self.SCALAR_TYPE,
                  ctypes.byref(scalar), ctypes.c_size_t(ctypes.sizeof(scalar)))
        one = torch.ones(1, dtype=next(TYPES[name] for name, code in self.CODES.items() if code == scalar.value))

        def permute(x: torch.Tensor) -> Tensors:
            y = torch.empty_like(expected)
            pointers = one.data_ptr(), x.data_ptr(), y.data_ptr(), torch.cuda.current_stream().cuda_stream
            self.call("cutensorPermute", self.handle, plan, *map(ctypes.c_void_p, pointers))
            return [y]

        return permute

    def milliseconds(self, problem: Problem) -> float:
        case = problem.case
        if case.op != "move" or case.dtype not in self.CODES or min(case.input_strides) < 0:
            raise Unsupported("plain moves of floats of 2 bytes or more, without flips")
        times, refusals = [], []
        for precision in self.PRECISIONS[case.dtype]:
            try:
                with self.objects:
                    times.append(replayed_ms(self.function(problem, precision), problem))
            except (Unsupported, RuntimeError) as refusal:
                refusals.append(refusal)
        if not times:
            raise refusals[0]
        return min(times)


PEERS: dict[str, type[Peer]] = {"pytorch": Eager, "torch.compile": Compiled, "xla": Xla, "cudnn": Cudnn, "geam": Geam,
                                "cutensor": Cutensor}
