#!/usr/bin/env python3
"""Holds quantize_transpose to torchao's to_mx and to_blocked, and feeds its outputs to torch._scaled_mm.

It builds quantize_calls.cpp for the NVIDIA GPU that PyTorch finds, or else for the emulator. There, PyTorch multiplies
with per-tensor scales only. Exits with 1 if a check fails.
"""
import argparse
import ctypes
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

import torch
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_mx
from torchao.prototype.mx_formats.utils import to_blocked

HERE = Path(__file__).resolve().parent
DEVICE = "cuda" if torch.cuda.is_available() and torch.version.cuda else "cpu"
BLOCKS = {"tensor": (1, 1), "1x128": (1, 128), "128x128": (128, 128)}
MX_TYPES = {"mx_e4m3": torch.float8_e4m3fn, "mx_e5m2": torch.float8_e5m2, "mx_e2m1": torch.float4_e2m1fn_x2}
# E4M3 rounds normal data by about 2.6%, and a product has two such factors.
PRODUCT_TOLERANCE = 0.05

Quantized = tuple[torch.Tensor, torch.Tensor]
Verdict = tuple[bool, str]


class Output(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("scales", ctypes.c_void_p), ("row_stride", ctypes.c_int64),
                ("block_stride", ctypes.c_int64)]


class Arguments(ctypes.Structure):
    _fields_ = [("recipe", ctypes.c_char_p), ("input", ctypes.c_void_p), ("is_fp32", ctypes.c_int64),
                ("rows", ctypes.c_int64), ("cols", ctypes.c_int64), ("rounds_down", ctypes.c_int64),
                ("floats", ctypes.c_void_p), ("out", Output), ("out_t", Output)]


def build(folder: Path) -> ctypes.CDLL:
    compiler = (["nvcc", "-x", "cu", "-arch=native", "-Xcompiler=-fPIC"] if DEVICE == "cuda"
                else ["c++", "-DTILEPOSE_EMULATE", "-pthread", "-fPIC"])
    subprocess.run([*compiler, "-std=c++17", "-O1", "-shared", f"-I{HERE.parents[1] / 'include'}",
                    HERE / "quantize_calls.cpp", "-o", folder / "calls.so"], check=True)
    library = ctypes.CDLL(str(folder / "calls.so"))
    library.quantize.restype = ctypes.c_char_p
    return library


def allocate(recipe: str, rows: int, cols: int, tiled: bool) -> Quantized:
    """Float scales lie as torch._scaled_mm wants them."""
    data = torch.empty(rows, cols // 2 if recipe == "mx_e2m1" else cols, dtype=torch.uint8)
    if recipe in MX_TYPES:
        shape = (-(-rows // 128) * 128 * -(-cols // 128) * 4,) if tiled else (rows, cols // 32)
        return data, torch.full(shape, 0xa5, dtype=torch.uint8)
    height, width = BLOCKS[recipe]
    scales = torch.empty(cols // width, rows).t() if height == 1 else torch.empty(rows // height, cols // width)
    return data.view(torch.float8_e4m3fn), scales


def quantize(library: ctypes.CDLL, x: torch.Tensor, recipe: str, floor: bool = False,
             tiled: bool = False) -> list[Quantized]:
    """Both outputs."""
    rows, cols = x.shape
    floats = torch.tensor([448 / x.abs().max().item(), 0, 0])
    both = [allocate(recipe, rows, cols, tiled), allocate(recipe, cols, rows, tiled)]
    outputs = [Output(data.data_ptr(), scales.data_ptr(), *((0, 0) if tiled else scales.stride()))
               for data, scales in both]
    arguments = Arguments(recipe.encode(), x.data_ptr(), x.dtype == torch.float32, rows, cols, floor,
                          floats.data_ptr(), *outputs)
    if error := library.quantize(ctypes.byref(arguments)):
        raise RuntimeError(error.decode())
    return [(data, floats[2].clone()) for data, _ in both] if recipe == "tensor" else both


def mx_input(dtype: torch.dtype) -> torch.Tensor:
    """Patches of sizes from 2^-100 to 2^100, and one of zeros. docs/quantize.md says where torchao's rules differ."""
    powers = torch.randint(-100, 101, (13, 21)).repeat_interleave(32, 0).repeat_interleave(32, 1)
    x = torch.ldexp(torch.randn(powers.shape), powers + torch.randint(-3, 4, powers.shape))
    x[:32, :32] = 0
    return x.to(dtype)


def mx_checks(library: ctypes.CDLL) -> Iterator[Verdict]:
    for recipe, dtype, floor in itertools.product(MX_TYPES, (torch.bfloat16, torch.float32), (False, True)):
        x = mx_input(dtype)
        mode = ScaleCalculationMode.FLOOR if floor else ScaleCalculationMode.RCEIL
        wrong = 0
        for matrix, (data, scales), (_, tiles) in zip((x, x.t().contiguous()), quantize(library, x, recipe, floor),
                                                      quantize(library, x, recipe, floor, tiled=True)):
            their_scales, their_data = (each.view(torch.uint8) for each in to_mx(matrix, MX_TYPES[recipe], 32, mode))
            pairs = (data, their_data), (scales, their_scales), (tiles, to_blocked(their_scales))
            wrong += sum(int((ours != theirs).sum()) for ours, theirs in pairs)
        yield wrong == 0, f"{recipe} from {dtype}, {mode.name}: {wrong} bytes differ from to_mx and to_blocked"


def product_checks(library: ctypes.CDLL) -> Iterator[Verdict]:
    """a @ b.T from the plain outputs, and a.T @ c from the transposed ones."""
    sizes = 2 ** torch.randint(-2, 3, (3, 12, 12)).repeat_interleave(128, 1).repeat_interleave(128, 2)
    a, b, c = (torch.randn(sizes.shape) * sizes).bfloat16()
    a, b, c = a[:512, :1024].contiguous(), b[:, :1024].contiguous(), c[:512].contiguous()
    by_block = [("1x128", "1x128"), ("1x128", "128x128")] if DEVICE == "cuda" else []
    for (left, right), side in itertools.product([("tensor", "tensor")] + by_block, (0, 1)):
        p, p_scales = quantize(library, a, left)[side]
        q, q_scales = quantize(library, c if side else b, right)[side]
        found = torch._scaled_mm(p, q.t(), p_scales, q_scales.t(), out_dtype=torch.bfloat16).float()
        expected = (a.t() @ c if side else a @ b.t()).float()
        error = float((found - expected).norm() / expected.norm())
        output = "out_t" if side else "out"
        yield error < PRODUCT_TOLERANCE, f"{left} by {right}, {output}: {error:.4f} off the bf16 product"


def main() -> int:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    torch.set_default_device(DEVICE)
    torch.manual_seed(1)
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if DEVICE == 'cuda' else 'the CPU'}")
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        library = build(Path(folder))
        for ok, text in itertools.chain(mx_checks(library), product_checks(library)):
            print(f"{'ok  ' if ok else 'FAIL'} {text}", flush=True)
            passed &= ok
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
