#!/usr/bin/env python3
"""Holds quantize_transpose to torchao's to_mx and to_blocked, and feeds its outputs to torch._scaled_mm.

It calls the installed Python package. On the emulator, PyTorch multiplies with per-tensor scales only.
Exits with 1 if a check fails.
"""
import argparse
import itertools
import sys
from typing import Any, Iterator

import tilepose
import torch
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_mx
from torchao.prototype.mx_formats.utils import to_blocked

DEVICE = "cpu" if tilepose.backend == "emulator" else "cuda"
MX_RECIPES: dict[torch.dtype, dict[str, str]] = {
    torch.float8_e4m3fn: {"recipe": "mxfp8"},
    torch.float8_e5m2: {"recipe": "mxfp8", "encoding": "e5m2"},
    torch.float4_e2m1fn_x2: {"recipe": "mxfp4"},
}
# E4M3 rounds normal data by about 2.6%, and a product has two such factors.
PRODUCT_TOLERANCE = 0.05

Quantized = tuple[torch.Tensor, torch.Tensor]
Verdict = tuple[bool, str]


def quantize(x: torch.Tensor, **options: Any) -> list[Quantized]:
    """The codes and the scales of both outputs."""
    result = tilepose.quantize_transpose(x, **options)
    if result.scales is None:
        return [(result.data, result.tensor_scale), (result.data_t, result.tensor_scale)]
    return [(result.data, result.scales), (result.data_t, result.scales_t)]


def factor(x: torch.Tensor, recipe: str, side: int) -> Quantized:
    """One output, with its scales as torch._scaled_mm wants them."""
    return quantize(x, recipe=recipe, scale_layout="columns" if recipe == "1x128" else "rows")[side]


def mx_input(dtype: torch.dtype) -> torch.Tensor:
    """Patches of sizes from 2^-100 to 2^100, and one of zeros. docs/quantize.md says where torchao's rules differ."""
    powers = torch.randint(-100, 101, (13, 21)).repeat_interleave(32, 0).repeat_interleave(32, 1)
    x = torch.ldexp(torch.randn(powers.shape), powers + torch.randint(-3, 4, powers.shape))
    x[:32, :32] = 0
    return x.to(dtype)


def mx_checks() -> Iterator[Verdict]:
    for element, dtype, floor in itertools.product(MX_RECIPES, (torch.bfloat16, torch.float32), (False, True)):
        x = mx_input(dtype)
        mode = ScaleCalculationMode.FLOOR if floor else ScaleCalculationMode.RCEIL
        options = {**MX_RECIPES[element], "rounding": "floor" if floor else "up"}
        wrong = 0
        for matrix, (data, scales), (_, tiles) in zip((x, x.t().contiguous()), quantize(x, **options),
                                                      quantize(x, **options, scale_layout="cublas_tiles")):
            their_scales, their_data = (each.view(torch.uint8) for each in to_mx(matrix, element, 32, mode))
            pairs = (data, their_data), (scales, their_scales), (tiles, to_blocked(their_scales))
            wrong += sum(int((ours.view(torch.uint8) != theirs).sum()) for ours, theirs in pairs)
        yield wrong == 0, f"{element} from {dtype}, {mode.name}: {wrong} bytes differ from to_mx and to_blocked"


def product_checks() -> Iterator[Verdict]:
    """a @ b.T from the plain outputs, and a.T @ c from the transposed ones."""
    sizes = 2 ** torch.randint(-2, 3, (3, 12, 12)).repeat_interleave(128, 1).repeat_interleave(128, 2)
    a, b, c = (torch.randn(sizes.shape) * sizes).bfloat16()
    a, b, c = a[:512, :1024].contiguous(), b[:, :1024].contiguous(), c[:512].contiguous()
    by_block = [("1x128", "1x128"), ("1x128", "128x128")] if tilepose.backend == "cuda" else []
    for (left, right), side in itertools.product([("tensor", "tensor")] + by_block, (0, 1)):
        p, p_scales = factor(a, left, side)
        q, q_scales = factor(c if side else b, right, side)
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
    for ok, text in itertools.chain(mx_checks(), product_checks()):
        print(f"{'ok  ' if ok else 'FAIL'} {text}", flush=True)
        passed &= ok
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
