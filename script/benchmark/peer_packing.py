"""The 4-bit transpose and the quantising recipes as a PyTorch user writes them, for finite inputs.

The constants are those of example/benchmark/packing_moves.cpp.
"""

from typing import Callable

import torch
from torch.nn.functional import pad

Tensors = list[torch.Tensor]
TENSOR_SCALE = 0.75
NVFP4_AMAX = 2.0
E2M1_MIDPOINTS = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0]


def packed(codes: torch.Tensor) -> torch.Tensor:
    pairs = pad(codes, (0, codes.shape[-1] % 2))
    return pairs[..., 0::2] | pairs[..., 1::2] << 4


def transpose_4bit(x: torch.Tensor, rows: int, cols: int) -> Tensors:
    codes = torch.stack([x & 15, x >> 4], dim=-1).view(-1)[:rows * cols]
    return [packed(codes.view(rows, cols).t().reshape(-1))]


def e4m3(x: torch.Tensor) -> torch.Tensor:
    return x.clamp(-448, 448).to(torch.float8_e4m3fn)


def e2m1(x: torch.Tensor) -> torch.Tensor:
    code = torch.signbit(x).to(torch.uint8) * 8
    for below, midpoint in enumerate(E2M1_MIDPOINTS):
        code = code + (x.abs() >= midpoint if below % 2 else x.abs() > midpoint)
    return packed(code)


def float_scales(amax: torch.Tensor) -> Tensors:
    factor = torch.where(amax > 0, torch.full_like(amax, 448) / amax, 1)
    return [factor, 1 / factor]


def mx_scales(amax: torch.Tensor, emax: int, fraction: int) -> Tensors:
    e = ((amax.view(torch.int32) + (0x7fffff - fraction) >> 23) - emax).clamp(min=0)
    return [(254 - e << 23).view(torch.float32), e.to(torch.uint8)]


def nvfp4_scales(amax: torch.Tensor) -> Tensors:
    whole = 448 * 6 / NVFP4_AMAX
    scale = e4m3(amax * (whole / 6))
    return [1 / (scale.float() * (1 / whole)), scale]


# The block's rows and columns, what gives its factor and its stored scale, and the encoding.
RECIPES: dict[str, tuple[int, int, Callable[[torch.Tensor], Tensors], Callable[[torch.Tensor], torch.Tensor]]] = {
    "quantize_128x128": (128, 128, float_scales, e4m3),
    "quantize_1x128": (1, 128, float_scales, e4m3),
    "quantize_mxfp8": (1, 32, lambda amax: mx_scales(amax, 8, 0x600000), e4m3),
    "quantize_mxfp4": (1, 32, lambda amax: mx_scales(amax, 2, 0x400000), e2m1),
    "quantize_nvfp4": (1, 16, nvfp4_scales, e2m1),
}


def for_cublas(scales: torch.Tensor) -> torch.Tensor:
    rows, blocks = scales.shape
    if scales.dtype == torch.float32:
        return pad(scales.t(), (0, -rows % 4))
    whole = pad(scales.view(torch.uint8), (0, -blocks % 4, 0, -rows % 128))
    return whole.reshape(whole.shape[0] // 128, 4, 32, -1, 4).permute(0, 3, 2, 1, 4)


def by_blocks(x: torch.Tensor, op: str) -> Tensors:
    recipe = op.removesuffix("_columns").removesuffix("_cublas_tiles")
    height, width, rule, encode = RECIPES[recipe]
    rows, cols = x.shape
    whole = pad(x, (0, -cols % width, 0, -rows % height)).float()
    blocks = whole.reshape(whole.shape[0] // height, height, -1, width)
    factor, scale = rule(blocks.abs().amax(dim=(1, 3), keepdim=True))
    scales = for_cublas(scale[:, 0, :, 0]) if op != recipe else scale[:, 0, :, 0]
    return [encode((blocks * factor).reshape(whole.shape)[:rows, :cols]).contiguous(), scales.contiguous()]


def quantize(x: torch.Tensor, op: str) -> Tensors:
    if op == "quantize_tensor":
        codes = e4m3(x.float() * TENSOR_SCALE)
        return [codes, codes.t().contiguous(), x.abs().amax().float()]
    plain = by_blocks(x, op)
    return plain + ([each.t().contiguous() for each in plain] if op == "quantize_128x128" else by_blocks(x.t(), op))
