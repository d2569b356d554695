"""The data, the check and the timing that all peers share. PyTorch holds the tensors, whichever peer moves them."""

import math
import statistics
from typing import Callable

import torch

from peer_case import Case, group_rows
from peer_packing import Tensors, quantize, transpose_4bit

DEVICE = "cuda"  # PyTorch's name for AMD GPUs too
ROUNDS = 5
REPEATS = 5
# These three are as in example/benchmark/stopwatch.cpp and runner.cpp.
GRAPH_CALLS = 200
COLD_BYTES = 400_000_000
LEAST_CALL_BYTES = 100_000
TYPES = {
    "int8": torch.int8, "uint8": torch.uint8, "fp8": torch.int8, "fp16": torch.float16, "bf16": torch.bfloat16,
    "int16": torch.int16, "fp32": torch.float32, "int32": torch.int32, "fp64": torch.float64, "int64": torch.int64,
    "complex64": torch.complex64, "complex128": torch.complex128,
}


class WrongResult(Exception):
    pass


def random_tensor(shape: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    """Floats are positive and normal, because NVIDIA's libraries multiply them by 1 and may add 0."""
    tensor = torch.empty(shape, dtype=dtype, device=DEVICE)
    if dtype.is_complex:
        torch.view_as_real(tensor).uniform_(1, 100)
        return tensor
    return tensor.uniform_(1, 100) if dtype.is_floating_point else tensor.random_()


def inputs_of(case: Case) -> Tensors:
    if case.op == "grouped":
        return [random_tensor((rows, case.shape[2]), TYPES[case.dtype]) for rows in group_rows(case) if rows]
    if case.op == "transpose_4bit":
        return [random_tensor(((case.span + 1) // 2,), torch.uint8)]
    inputs = [random_tensor((case.span,) if case.strides else case.shape, TYPES[case.dtype])]
    if case.op == "normalize":  # the constants of example/benchmark/fused_moves.cpp
        channel = torch.arange(case.shape[-1], dtype=torch.float32, device=DEVICE)
        inputs += [(channel + 3) / 256, (channel + 1) / -4]
    return inputs


def torch_function(case: Case) -> Callable[..., Tensors]:
    """The case as a PyTorch user writes it."""
    if case.op == "transpose_4bit":
        return lambda x: transpose_4bit(x, *case.shape)
    if case.op.startswith("quantize"):
        return lambda x: quantize(x, case.op)
    perm = case.perm
    padding = -case.shape[perm[-1]] % 8
    flipped = [axis for axis, stride in enumerate(case.strides) if stride < 0]

    def view(x: torch.Tensor) -> torch.Tensor:
        """PyTorch has no negative strides. Its flip makes a copy."""
        x = x.as_strided(case.shape, [abs(stride) for stride in case.strides]) if case.strides else x
        return x.flip(flipped) if flipped else x

    def dense(x: torch.Tensor) -> Tensors:
        return [x.permute(perm).clone(memory_format=torch.contiguous_format)]

    def move(x: torch.Tensor) -> Tensors:
        return [view(x).permute(perm).contiguous()] if flipped else dense(view(x))

    def normalize(x: torch.Tensor, scale: torch.Tensor, bias: torch.Tensor) -> Tensors:
        return dense((view(x).float() * scale + bias).half())

    def scale_fp8(x: torch.Tensor) -> Tensors:
        return dense((view(x).float() * 0.75).to(torch.float8_e4m3fn))

    def pad_8(x: torch.Tensor) -> Tensors:
        return [torch.nn.functional.pad(view(x).permute(perm), (0, padding)).contiguous()]

    def grouped(*matrices: torch.Tensor) -> Tensors:
        return [matrix.t().contiguous() for matrix in matrices]

    functions: list[Callable[..., Tensors]] = [move, normalize, scale_fp8, pad_8, grouped]
    return next(function for function in functions if function.__name__ == case.op)


def as_bytes(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.view(-1).view(torch.uint8)


def equal_bytes(a: torch.Tensor, b: torch.Tensor) -> bool:
    return bool(torch.equal(as_bytes(a), as_bytes(b)))


def nearly_equal(a: torch.Tensor, b: torch.Tensor) -> bool:
    """A compiler's division may be a last bit off, and then a few ties round the other way."""
    if a.dtype == torch.float32:
        return bool(torch.allclose(a, b, rtol=1e-6, atol=0))
    return bool((as_bytes(a) != as_bytes(b)).sum() <= a.numel() // 50)


def time_ms(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """Device time of one call, taken as tile_benchmark takes it."""
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(ROUNDS + 1)]
    work()
    marks[0].record()
    for mark in marks[1:]:
        for _ in range(repeats):
            work()
        mark.record()
    torch.cuda.synchronize()
    return statistics.median(start.elapsed_time(end) for start, end in zip(marks, marks[1:])) / repeats


class Problem:
    """A case with its inputs, and the outputs that eager PyTorch gives for them."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.inputs = inputs_of(case)
        self.expected = torch_function(case)(*self.inputs)
        if case.op == "move":
            self.check_expected_by_index()
        torch.cuda.synchronize()

    def check_expected_by_index(self) -> None:
        """Eager PyTorch is a peer too, so a sample of its result is checked with plain index arithmetic."""
        shape, strides = self.case.shape, self.case.input_strides
        positions = torch.randint(math.prod(shape), (100_000,), device=DEVICE)
        first = sum((extent - 1) * -stride for extent, stride in zip(shape, strides) if stride < 0)
        sources, rest = torch.full_like(positions, first), positions
        for axis in reversed(self.case.perm):
            sources += rest % shape[axis] * strides[axis]
            rest = rest // shape[axis]
        if not torch.equal(self.expected[0].view(-1)[positions], self.inputs[0].view(-1)[sources]):
            raise WrongResult("eager PyTorch differs from index arithmetic")

    def check(self, outputs: Tensors) -> None:
        if len(outputs) != len(self.expected):
            raise WrongResult("another number of outputs")
        for output, expected in zip(outputs, self.expected):
            same = nearly_equal if self.case.op.startswith("quantize") else equal_bytes
            if not output.is_contiguous() or not same(output, expected):
                raise WrongResult("bytes differ from eager PyTorch's")

    def bytes_moved(self) -> int:
        return sum(tensor.nbytes for tensor in self.inputs + self.expected)

    def turns(self) -> list[Tensors]:
        """The inputs that successive calls take in turn. A cold case has more of them than the cache holds."""
        count = math.ceil(COLD_BYTES / max(self.bytes_moved(), LEAST_CALL_BYTES)) if self.case.timing == "cold" else 1
        constants = self.inputs[1:]
        return [self.inputs] + [[self.inputs[0].clone(), *constants] for _ in range(count - 1)]

    def copy_ms(self) -> float:
        """A device-to-device copy that reads plus writes as many bytes as the case."""
        source = random_tensor((max(self.bytes_moved() // 32 * 16, 16),), torch.uint8)
        target = torch.empty_like(source)
        return time_ms(lambda: target.copy_(source))
